/*
 * The time that a report analyses: the range asked for, less every stretch in which some living
 * process has no timeline. The analysis runs on a clock that stands still in those gaps.
 */
#pragma once

#include "trace/trace.h"

struct window_piece {
    int64_t start_ns;
    int64_t end_ns;
    int64_t before_ns; /* the length of the earlier pieces */
};

struct window {
    GArray *pieces; /* struct window_piece, in order */
    struct interval range;
    int64_t length_ns;
};

void window_init(struct window *window, const struct run *run, int64_t from_ns, int64_t to_ns);
void window_clear(struct window *window);

/* The first piece that ends at or after a time; NULL if none does. */
const struct window_piece *window_piece_at(const struct window *window, int64_t time_ns);
/* How much analysed time lies before a time of the run. */
int64_t window_clock(const struct window *window, int64_t time_ns);

/* The most OpenMP threads alive at once in some consecutive processes of a run. */
unsigned peak_threads(const struct run *run, size_t first, size_t count);
