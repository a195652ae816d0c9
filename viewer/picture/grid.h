/* Pixel columns, aligned to absolute time so that panning does not shimmer. */
#pragma once

#include <math.h>

#include "trace/trace.h"

struct grid {
    double step_ns;
    double first; /* a whole number: column x begins at (first + x) * step_ns */
    int width;
};

static inline struct grid grid_of(struct interval range, int width)
{
    double step_ns = (double)MAX(range.end_ns - range.start_ns, 1) / MAX(width, 1);

    return (struct grid){step_ns, round((double)range.start_ns / step_ns), MAX(width, 1)};
}

static inline bool grid_equal(struct grid a, struct grid b)
{
    return a.step_ns == b.step_ns && a.first == b.first && a.width == b.width;
}

static inline double grid_time(struct grid grid, double x)
{
    return (grid.first + x) * grid.step_ns;
}

static inline double grid_x(struct grid grid, double time_ns)
{
    return time_ns / grid.step_ns - grid.first;
}

/* The column that holds a time; at most `margin` columns outside the grid. */
static inline int grid_column(struct grid grid, int64_t time_ns, int margin)
{
    double x = floor(grid_x(grid, (double)time_ns));

    return (int)CLAMP(x, -margin, grid.width - 1 + margin);
}

static inline struct interval grid_range(struct grid grid)
{
    return (struct interval){(int64_t)floor(grid_time(grid, 0)),
                             (int64_t)ceil(grid_time(grid, grid.width)) + 1};
}
