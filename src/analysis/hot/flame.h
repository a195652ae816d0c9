/* The samples of a report's range as a tree of calls, for a flame graph. */
#pragma once

#include "analysis/hot/hot.h"

enum flame_kind {
    FLAME_ROOT,
    FLAME_FUNCTION, /* of the user's. Calls of itself are merged into it */
    FLAME_LINE,     /* a hot line, under its function */
    FLAME_CALLEE,   /* a call into a library, under its line; under the root if it has none */
};

struct flame {
    enum flame_kind kind;
    /*
     * The figures include the children's. A function's site is the first of its lines that was
     * sampled; a callee's is that of its call; the root has none.
     */
    struct hot_line line;
    const struct flame *parent;
    GPtrArray *children; /* most time first */
};

/* Points into `hot`. Without samples, the root has no time and no children. */
struct flame *flame_new(const struct hot *hot);
void flame_free(struct flame *root);

static inline const struct flame *flame_child(const struct flame *flame, size_t index)
{
    return g_ptr_array_index(flame->children, index);
}
