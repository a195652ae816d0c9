/* What a thread is doing, by its open spans alone. */
#pragma once

#include "trace/cursor.h"

/* Of a thread outside OpenMP, named regions are all that says when it works. */
static inline enum activity lane_activity(const struct lane *lane, const struct span_stack *stack)
{
    bool is_in_named_region = false;

    for (const struct span *span = stack->spans + stack->depth; span > stack->spans;) {
        if (span_awaits_mutex(--span))
            return ACTIVITY_MUTEX;
        if (KINDS[span->kind].activity != ACTIVITY_SAME)
            return KINDS[span->kind].activity;
        is_in_named_region |= span->kind == KIND_USER;
    }
    return is_in_named_region ? ACTIVITY_WORK : lane_own_activity(lane);
}
