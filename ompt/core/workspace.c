#define ZSTD_STATIC_LINKING_ONLY /* a context in our own pages, so that zstd never calls malloc */
#include "core/workspace.h"

#include "guest/guest.h"

struct workspace *workspace_new(void)
{
    return guest_map(sizeof(struct workspace));
}

ZSTD_CCtx *workspace_compressor(struct workspace *workspace)
{
    if (!workspace->compressor)
        workspace->compressor =
            ZSTD_initStaticCCtx(workspace->compressor_space, sizeof workspace->compressor_space);
    return workspace->compressor;
}

ZSTD_DCtx *workspace_decompressor(struct workspace *workspace)
{
    return ZSTD_initStaticDCtx(workspace->decompressor_space, sizeof workspace->decompressor_space);
}
