/*
 * What `--keep spread` has dropped. Each thread drops records by itself, around the same moments.
 * A stretch that any thread has dropped counts as dropped for all, and cursors pass over it.
 */
#pragma once

#include "format/meters.h"
#include "trace/cursor.h"

/* Sets `process->dropped`, once its lanes are placed in the run. */
void process_find_dropped(struct process *process);

/* A window is kept stretch 0, dropped stretch 0, kept stretch 1 and so on, and ends with a kept
 * one. */
static inline size_t process_kept_count(const struct process *process)
{
    return process->dropped->len + 1;
}

static inline struct interval process_dropped(const struct process *process, size_t index)
{
    return g_array_index(process->dropped, struct interval, index);
}

/* The first and the last may be empty. */
struct interval process_kept(const struct process *process, size_t index);
/* The first kept stretch that ends after a time; else the last. */
size_t process_kept_at(const struct process *process, int64_t time_ns);
/* How much of an interval has been dropped. */
int64_t process_dropped_ns(const struct process *process, struct interval within);

/* Adds what an event stands for, as `meters_count` does for a record. */
static inline void event_count(const struct event *event, uint64_t meters[METER_TIME])
{
    const bool is_end = event->edge == EDGE_END;

    /* A task's span has second the status that its end's record has first. */
    if (!(event->span->flags & (is_end ? SPAN_GOES_ON | SPAN_UNFINISHED : SPAN_BEGAN_EARLIER)))
        meters_count(meters, event->edge, event->span->kind, 0, event->span->argument + is_end);
}

/* Its meters' gains over one stretch, with times in nanoseconds. */
struct coarse_totals {
    double gain[METER_COUNT];
    double serial_ns; /* of its work, what lay outside all spans */
};

static inline double coarse_time_ns(const struct coarse_totals *totals, enum activity activity)
{
    return totals->gain[METER_TIME + activity];
}

/*
 * One for each stretch, kept and dropped in turn; free with g_free. Time outside all spans counts
 * as `lane_own_activity`. Decodes every block of the lane.
 */
struct coarse_totals *lane_coarse_totals(const struct lane *lane);

/* What the lane itself lacks. It has the readings at `end_ns`, if not those at `start_ns`. */
struct lane_gap {
    struct interval time;
    int64_t read_at_ns;          /* the last SCHED_STATS before its end; 0 if unknown */
    struct coarse_totals totals; /* all 0 if unknown */
};

/* struct lane_gap, in order. */
GArray *lane_gaps(const struct lane *lane);
