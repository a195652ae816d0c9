/* The range query: how each pixel column of a row divides among inks. */
#pragma once

#include "picture/color_rule.h"
#include "picture/grid.h"

enum { LEAST_BOX_PX = 4 };

struct pixel_column {
    float share[FILL_INKS]; /* of the column's time; blank is what the others leave */
};

/* A span that is wide enough to be told from its neighbours. */
struct wide_box {
    struct box box;
    struct situation situation;
    struct inks inks;
};

struct columns {
    struct grid grid;
    int track_count;
    struct pixel_column *tracks[MAX_TRACKS];
    uint64_t fill_inks; /* a bit for each that may have a share */
    uint64_t *lines;    /* per column, a bit for each ink */
    uint64_t work_inks; /* those of the bar that stand for work */
    /* Per column, shares of its time that seem to be work. */
    float *asleep;
    float *in_kernel;
    float *off_cpu;
    float *preempted; /* per column, how strongly to hatch it, from 0 to 1 */
    GArray *boxes;    /* struct wide_box, outer ones first */
};

/* From the parts indexed so far. Nothing is more than one column from its true place. */
struct columns *columns_new(const struct color_rule *rule, const struct row_content *row,
                            struct grid grid);
void columns_free(struct columns *columns);

/* The share of a column that has one of `work_inks`. */
float columns_work(const struct columns *columns, int x);

/* Adds to each of `working` the share of that column in which the lane did work, on a CPU. */
void columns_add_work(const struct lane_index *lane, struct grid grid, bool from_summaries,
                      float *working);
