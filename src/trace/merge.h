/*
 * Reads the events of several lanes in time order, holding one block per living lane. At equal
 * times a lane keeps its own order; between lanes nothing is promised.
 *
 * The runtime reports a release only after unlocking, so a hold can seem to overlap the next.
 * Here each ends no later than the next begins, and its end is given first.
 */
#pragma once

#include "trace/cursor.h"

struct merge;

/* The range is as for `lane_cursor_new`. */
struct merge *merge_process(const struct process *process, int64_t from_ns, int64_t to_ns);
struct merge *merge_run(const struct run *run, int64_t from_ns, int64_t to_ns);
void merge_free(struct merge *merge);

/* False at the end. */
bool merge_next(struct merge *merge, struct event *event);
/* The cursor that gave the last event, for its stack and CPU. */
const struct lane_cursor *merge_cursor(const struct merge *merge);

/*
 * Makes lane cursors created from now on end holds where a merge would, at the cost of one pass
 * over the process. Safe beside other readers. Appends each stretch that has changed to
 * `changed`, as a struct late_release. Gives up once `*cancel` is set (atomically); may be NULL.
 */
struct late_release {
    const struct lane *lane;
    uint64_t mutex;
    int64_t time_ns; /* where the hold really ends */
};
void process_settle_holds(struct process *process, GArray *changed, const gint *cancel);
