/*
 * The time that a report analyses: the range asked for, less every stretch in which some living
 * process was paused or has no window. The analysis runs on a clock that stands still in those
 * gaps. Dropped stretches are no gaps: they are estimated.
 */
#pragma once

#include "trace/trace.h"

struct coverage_piece {
    int64_t start_ns;
    int64_t end_ns;
    int64_t before_ns; /* the length of the earlier pieces */
};

/* Whether the time outside the windows is to be estimated too, from the totals. */
enum reach { REACH_WINDOWS, REACH_TOTALS };

struct coverage {
    enum reach reach;
    GArray *pieces; /* struct coverage_piece, in order */
    struct interval range;
    int64_t length_ns;
};

void coverage_init(struct coverage *coverage, const struct run *run, int64_t from_ns, int64_t to_ns,
                   enum reach reach);
/* The furthest that is worth trying. */
enum reach coverage_reach(const struct run *run, int64_t from_ns, int64_t to_ns);
void coverage_clear(struct coverage *coverage);

/* The first piece that ends at or after a time; NULL if none does. */
const struct coverage_piece *coverage_piece_at(const struct coverage *coverage, int64_t time_ns);
/* How much analysed time lies before a time of the run. */
int64_t coverage_clock(const struct coverage *coverage, int64_t time_ns);
int64_t coverage_length_ns(const struct coverage *coverage, struct interval within);
/* Its length, less what the process has no timeline for. */
int64_t coverage_timeline_ns(const struct coverage *coverage, const struct process *process);

/* For sorting int64_t. */
int times_in_order(const void *a, const void *b);

/*
 * The most OpenMP threads alive at once in some consecutive processes of a run. The runtime's
 * hidden helpers count while they are busy, unless they are left out.
 */
enum helpers { WITH_HELPERS, WITHOUT_HELPERS };
unsigned peak_threads(const struct run *run, size_t first, size_t count, enum helpers helpers);
