/*
 * The chain of stretches that a process's end waited for, as it ran. Going back in time, it stays
 * on a thread until that was waiting, and then moves to the thread that let it go on: the last to
 * reach the barrier, the holder of the mutex, the maker of the task or the last task to end.
 */
#pragma once

#include "index/index.h"

struct leg {
    const struct lane_index *lane;
    struct interval range;
};

struct critical_path {
    struct interval range; /* that was read */
    GPtrArray *processes;  /* an array of struct leg for each, in time order */
};

/* Slow; safe on any thread. */
struct critical_path *critical_path_new(const struct index *index, struct interval range,
                                        const gint *cancel);
void critical_path_free(struct critical_path *path);

/* The last leg that begins by that time, or else the first. There must be one. */
const struct leg *legs_at(const GArray *legs, int64_t time_ns);
