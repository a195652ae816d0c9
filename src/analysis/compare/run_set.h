/* One side of a comparison: some runs of one program, and what they measured. */
#pragma once

#include "analysis/compare/matching.h"
#include "analysis/compare/selection.h"
#include "analysis/report.h"
#include "analysis/statistics.h"

enum { ALL_CLASSES = CLASS_COUNT };

/*
 * A site, a named region or the whole program, over the runs. Times by class are thread time over
 * the number of threads, so that those of the whole program add up to its wall time.
 */
struct measured {
    struct candidate candidate;       /* first, so that a partner leads back to its own */
    struct measured *region;          /* of a loop that is only a part of one */
    double run_ns[][ALL_CLASSES + 1]; /* a named region has only its mean_time, as ALL_CLASSES */
};

struct run_set {
    struct selection selection;
    struct moments log_durations;
    int64_t shortest_ns;
    int64_t longest_ns;
    unsigned threads; /* the most in any run */
    bool partial;     /* the classes and sites of some run cover less than all of it */
    bool estimated;   /* or more than its timeline */
    bool sees_static_loops;
    bool measured[CLASS_COUNT];
    struct measured *program;
    struct measured *outside; /* what no site accounts for, at the unknown site and of no kind */
    GPtrArray *sites;         /* struct measured */
    GPtrArray *regions;
};

/* Reads the timelines of the runs that may count. */
struct run_set *run_set_new(const GPtrArray *trials, struct outcome usual, GError **error);
void run_set_free(struct run_set *set);

static inline unsigned run_set_size(const struct run_set *set)
{
    return set->selection.runs->len;
}

static inline const struct run *run_set_newest(const struct run_set *set)
{
    return set->selection.runs->pdata[run_set_size(set) - 1];
}

/* The geometric mean. */
double run_set_duration_ns(const struct run_set *set);
/* `measured` may be NULL, for what never ran. `which` is a class, or ALL_CLASSES. */
struct moments run_set_moments(const struct run_set *set, const struct measured *measured,
                               int which);
/* Counts a loop's work as its region's, which is all that a trace without static loops can do. */
void run_set_give_work_to_region(const struct run_set *set, struct measured *loop);
