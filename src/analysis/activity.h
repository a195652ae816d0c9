/* What a thread is doing, by its open spans alone. */
#pragma once

#include "format/meters.h"
#include "trace/cursor.h"

/* Of a thread outside OpenMP, named regions are all that says when it works. */
static inline enum activity lane_activity(const struct lane *lane, const struct span_stack *stack)
{
    const enum activity activity = open_activity(stack);

    if (activity != ACTIVITY_IDLE)
        return activity;
    return pairing_find(stack, KIND_USER, 0) != NO_SPAN ? ACTIVITY_WORK : lane_own_activity(lane);
}
