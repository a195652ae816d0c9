/*
 * A run's timeline at a fixed, coarse resolution: rows of threads, bins of time, and in each cell
 * the thread time of each layer. Its size does not depend on the trace's.
 */
#pragma once

#include "analysis/ranks/calls.h"

/* The first layers are the activities. Work that the replay finds to be of a class follows. */
enum {
    FIRST_CLASS_LAYER = ACTIVITY_SAME,
    LAYER_UNRECORDED = FIRST_CLASS_LAYER + CLASS_COUNT,
    LAYER_DROPPED, /* beside the others, which are means there */
    LAYER_COUNT
};

/* The site in which one thread spent longest, within a cell. */
struct main_site {
    uint32_t site; /* 0 for none */
    int64_t time_ns;
};

struct grid_row {
    GPtrArray *lanes; /* never empty; several only if there are too many for a row each */
    double *time_ns[LAYER_COUNT]; /* by bin; NULL for a layer that never occurs */
    struct main_site *main_sites; /* by bin */
};

struct activity_grid {
    const struct run *run;
    struct interval range;
    int64_t bin_ns; /* the last bin may reach past the range */
    size_t bins;
    GArray *rows;
    GHashTable *delays; /* this and the next are private */
    const struct run_calls *calls;
};

/* An empty grid over the part of `range` that is in the run. */
struct activity_grid *activity_grid_new(const struct run *run, struct interval range);
/* A filled one with no delays, and one row for all the lanes of a process, if it has any. */
struct activity_grid *activity_grid_of_process(const struct process *process, struct interval range,
                                               size_t most_bins);
void activity_grid_free(struct activity_grid *grid);

/* For the report of the grid's run and range. */
struct delay_observer activity_grid_observer(struct activity_grid *grid);
/* Reads the timelines, on all cores. Call it once, with the finished report's `calls`. */
void activity_grid_fill(struct activity_grid *grid, const struct run_calls *calls);

static inline const struct grid_row *activity_grid_row(const struct activity_grid *grid,
                                                       size_t index)
{
    return &g_array_index(grid->rows, struct grid_row, index);
}
