/* Old runs against new: overall, by class, by site and by named region. */
#pragma once

#include "analysis/compare/run_set.h"
#include "analysis/compare/verdict.h"

/* One is NULL for what has come or gone. */
struct pair {
    const struct measured *old;
    const struct measured *new;
};

struct comparison {
    GPtrArray *old_trials;
    GPtrArray *new_trials;
    struct run_set *old;
    struct run_set *new;
    struct outcome usual;
    struct change change;
    /* These two are of struct pair, the largest change first. */
    GArray *sites;
    GArray *regions;
    bool hides_loop_work; /* a loop that only one side could see has its work in its region */
};

/* The traces must outlive the comparison. */
struct comparison *comparison_new(const struct trace *old, const struct trace *new, GError **error);
/* The two may be of one trace. */
struct comparison *comparison_of_runs(struct run *old, struct run *new, GError **error);
void comparison_free(struct comparison *comparison);

/* Means per run, in nanoseconds. The 95% margin of the change is NaN with too few runs. */
struct difference {
    double old_ns;
    double new_ns;
    double change_ns;
    double margin_ns;
};

/* `which` is a class, or ALL_CLASSES. */
struct difference pair_difference(const struct comparison *comparison, struct pair pair, int which);
/* The class that accounts for most of the pair's change. */
enum time_class pair_main_class(const struct comparison *comparison, struct pair pair);

static inline bool comparison_has_class(const struct comparison *comparison, enum time_class which)
{
    return comparison->old->measured[which] && comparison->new->measured[which];
}

/* Each is not finite where it would divide by zero. */
struct scaling {
    double speedup;
    double efficiency;  /* the speed-up over the growth in threads */
    double work_growth; /* new work over old, summed over threads */
};

static inline bool comparison_scales(const struct comparison *comparison)
{
    return comparison->old->threads != comparison->new->threads && comparison->old->threads > 0 &&
           comparison->new->threads > 0;
}

struct scaling comparison_scaling(const struct comparison *comparison);
struct scaling pair_scaling(const struct comparison *comparison, struct pair pair);

static inline struct pair comparison_program(const struct comparison *comparison)
{
    return (struct pair){comparison->old->program, comparison->new->program};
}

/* How to name a pair: as it now is, or as it last was. */
static inline const struct candidate *pair_subject(struct pair pair)
{
    return &(pair.new ? pair.new : pair.old)->candidate;
}
