/* Rebuilds one task's edges in the dependence graph from the `depend` lists of its siblings. */
#pragma once

#include "index/index.h"

enum { MOST_NEIGHBOURS = 32 };

struct neighbour {
    uint64_t task;
    bool follows; /* else it precedes */
};

/* An array of struct neighbour, for the task that `lane` created at that time. */
GArray *dependences_find(const struct lane_index *lane, int64_t created_ns, uint64_t task,
                         const gint *cancel);
