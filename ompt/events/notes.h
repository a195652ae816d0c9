/* What the event handlers note on open spans. */
#pragma once

#include "record.h"

/* In the `flags` of a FORK or PARALLEL. A FORK's `end` is its address, a PARALLEL's the context. */
enum {
    NOTE_WORKER = 1 << 0,     /* the thread joined this region, rather than began it */
    NOTE_LEAGUE = 1 << 1,     /* a `teams` construct */
    NOTE_IN_WRAPPER = 1 << 2, /* inside the extra region that the runtime puts around a team */
    NOTE_GCC = 1 << 3,
    NOTE_HIDDEN = 1 << 4, /* the runtime's own team, which is never recorded */
};

/* The thread's part in its innermost region; NULL outside all. */
ALWAYS_INLINE struct span *innermost_parallel(const struct thread *thread)
{
    const int depth = pairing_find(&thread->open, KIND_PARALLEL, 0);

    return depth == NO_SPAN ? NULL : &thread->open.spans[depth];
}

/* Between tasks, a hidden helper is inside constructs of the runtime's own. */
ALWAYS_INLINE bool is_idle_helper(const struct thread *thread)
{
    return UNLIKELY(thread->open.depth == 0) && thread->description.role == ROLE_HELPER;
}

/* gcc never ends a `single`, nor either compiler a cancelled loop: the next construct does. */
ALWAYS_INLINE void end_stale_workshare(struct thread *thread)
{
    const unsigned stale = 1U << KIND_SINGLE | 1U << KIND_LOOP | 1U << KIND_CHUNK |
                           1U << KIND_SECTIONS | 1U << KIND_SECTION;

    for (int depth; (depth = pairing_innermost(&thread->open)) != NO_SPAN &&
                    UNLIKELY(stale >> thread->open.spans[depth].kind & 1);)
        record_end_at_depth(thread, depth);
}

ALWAYS_INLINE uint64_t next_id(struct id_batch *batch, _Atomic uint64_t *handed_out)
{
    enum { BATCH = 4096 };

    if (UNLIKELY(batch->next == batch->end)) {
        batch->next = atomic_fetch_add(handed_out, BATCH) + 1;
        batch->end = batch->next + BATCH;
    }
    return batch->next++;
}
