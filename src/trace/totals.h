/* Counts and times over a lane's whole life, whether or not its timeline was truncated. */
#pragma once

#include "format/span.h"
#include "trace/trace.h"

/*
 * A span counts where it begins and is timed, inclusively, where it ends; one left open is timed
 * to the end of its thread. A TASK counts where it is created and is timed where it runs. A moment
 * that lies in several spans of one total, as in a recursion, is timed once; but see below.
 */
struct site_total {
    enum kind kind;
    uint32_t site;
    uint64_t count;
    int64_t total_ns;
    int64_t shortest_ns; /* both 0 if nothing was timed */
    int64_t longest_ns;
};

struct lane_totals {
    uint64_t records;    /* in the window */
    GArray *sites;       /* struct site_total, one per kind and site, ordered by both */
    GArray *open_at_end; /* struct span, outermost first: where the thread was when it stopped */
    int64_t kind_ns[KIND_COUNT]; /* the time in any span of the kind; of named regions, the sum */
};

/* Without PROCESS_TIMED_ONCE, the figures of a trace are those of every level, and stay so. */
enum recursion { RECURSION_AS_STORED, RECURSION_ONCE };

/* Decodes every block of the lane. */
struct lane_totals *lane_totals_new(const struct lane *lane);
struct lane_totals *lane_totals_timing(const struct lane *lane, enum recursion recursion);
void lane_totals_free(struct lane_totals *totals);

/*
 * Where the thread was when it stopped: struct span, innermost first. Forks are left out, since
 * their regions say the same.
 */
GArray *lane_ending(const struct lane_totals *totals);

/* For every lane of the run, process by process, computed on all cores. The array owns them. */
GPtrArray *run_totals(const struct run *run, enum recursion recursion);
