/*
 * Spreads independent pieces of work over the cores that the process may use. The cores are shared
 * out among all callers, so a piece may spread its own work without crowding the others.
 */
#pragma once

#include <glib.h>
#include <stddef.h>

/* Runs a function on a core that is free, to be joined with GLib. NULL if there is none. */
GThread *parallel_start(void (*function)(void *context), void *context);

/* Begins `work` for each index below `count`, in order, and returns when all are done. */
void parallel_for(size_t count, void (*work)(size_t index, void *context), void *context);

/*
 * Likewise, and hands each result to `take`: one at a time and in order, so that ties and rounding
 * come out the same on any number of cores. Few results exist at once.
 */
struct ordered_work {
    size_t count;
    void *(*work)(size_t index, void *context);
    void (*take)(size_t index, void *result, void *context);
    void *context;
    size_t most_at_once; /* 0 for as many as keep the cores busy */
};
void parallel_in_order(const struct ordered_work *ordered);
