/*
 * Running totals of one thread. Each slice carries their readings at its two ends, so what happened
 * between any two is a difference, and nothing need be rewritten when one in between is dropped.
 */
#pragma once

#include "format/pairing.h"

/* The numbers are part of the file format. */
enum meter {
    METER_BACKLOG,         /* tasks created or suspended, less those begun; modulo 2^64 */
    METER_DEPENDENT_TASKS, /* created with a depend clause */
    METER_RUNNING_US,
    METER_PREEMPTED_US,
    METER_SYSTEM_US,
    METER_PAGE_FAULTS,
    METER_READ_AT, /* no sum, but the time of the last SCHED_STATS; 0 if there was none */
    METER_TIME,    /* self time by activity, from here on; ACTIVITY_IDLE is outside all spans */
    METER_COUNT = METER_TIME + ACTIVITY_SAME,
};

/* Counts all but the time. `argument` is the record's, and for a task's end its status. */
ALWAYS_INLINE void meters_count(uint64_t meters[METER_TIME], enum edge edge, enum kind kind,
                                int64_t time, const uint64_t *argument)
{
    if (kind == KIND_TASK && edge == EDGE_BEGIN) {
        meters[METER_BACKLOG]--;
    } else if (kind == KIND_TASK && edge == EDGE_END) {
        meters[METER_BACKLOG] += argument[0] == TASK_SUSPENDED;
    } else if (kind == KIND_TASK_CREATE) {
        meters[METER_BACKLOG]++;
        meters[METER_DEPENDENT_TASKS] += (argument[1] & TASK_DEPENDENT) != 0;
    } else if (kind == KIND_SCHED_STATS) {
        meters[METER_PREEMPTED_US] += argument[0];
        meters[METER_RUNNING_US] += argument[1];
        meters[METER_READ_AT] = (uint64_t)time;
    } else if (kind == KIND_USAGE) {
        meters[METER_SYSTEM_US] += argument[0];
        meters[METER_PAGE_FAULTS] += argument[1];
    }
}

/* What a thread with these spans open is doing; ACTIVITY_IDLE if none says. */
ALWAYS_INLINE enum activity open_activity(const struct span_stack *open)
{
    for (int i = open->depth - 1; i >= 0; i--) {
        const struct span *span = &open->spans[i];

        if (span_awaits_mutex(span))
            return ACTIVITY_MUTEX;
        if (LIKELY(KINDS[span->kind].activity != ACTIVITY_SAME))
            return KINDS[span->kind].activity;
    }
    return ACTIVITY_IDLE;
}
