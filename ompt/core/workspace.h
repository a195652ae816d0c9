/* Where one thread compresses and slices its blocks. Most of it is never touched. */
#pragma once

#include "format/live.h"

enum { COMPRESSOR_BYTES = 1 << 20, DECOMPRESSOR_BYTES = 1 << 18 };

struct workspace {
    _Alignas(CACHE_LINE_BYTES) uint8_t compressor_space[COMPRESSOR_BYTES];
    struct live_scratch scratch;
    ZSTD_CCtx *compressor;
    /* For reading a stored block back. */
    _Alignas(CACHE_LINE_BYTES) uint8_t decompressor_space[DECOMPRESSOR_BYTES];
    uint8_t columns[sizeof(struct live_slot)];
    /* Takes the records of a thread that runs on while the process exits. */
    struct live_slot drain;
};

struct workspace *workspace_new(void);
ZSTD_CCtx *workspace_compressor(struct workspace *workspace);
ZSTD_DCtx *workspace_decompressor(struct workspace *workspace);
