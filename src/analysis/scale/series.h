/* Runs of one program on different numbers of threads, and why it gains no more than it does. */
#pragma once

#include "analysis/compare/selection.h"
#include "analysis/report.h"
#include "analysis/statistics.h"

/* One trial. Of a script's several jobs, the longest is analysed. */
struct series_run {
    const struct trial *trial;
    struct report *report;
};

/* The runs on one number of threads and ranks. */
struct step {
    unsigned threads; /* over all ranks */
    unsigned ranks;
    unsigned least_asked; /* by OMP_NUM_THREADS, over all ranks; both 0 if it was never set */
    unsigned most_asked;
    GArray *runs; /* struct series_run, shortest first */
    struct moments log_durations;
    double time_ns[CLASS_COUNT]; /* thread time of a whole run, on average */
};

struct run_series {
    GPtrArray *trials;
    GArray *steps;     /* fewest threads first; never empty */
    GArray *findings;  /* at the last step, in terms of its `step_report`; largest gain first */
    GPtrArray *failed; /* the runs that did not end as usual */
    unsigned unlike;   /* how many others are left out */
    bool commands_differ;
};

/* The trace must outlive the series. Fails if no run ended as usual, or had an OpenMP thread. */
struct run_series *series_new(const struct trace *trace, GError **error);
void series_free(struct run_series *series);

static inline const struct step *series_step(const struct run_series *series, size_t index)
{
    return &g_array_index(series->steps, struct step, index);
}

static inline const struct step *series_last(const struct run_series *series)
{
    return series_step(series, series->steps->len - 1);
}

static inline const struct finding *series_finding(const struct run_series *series, size_t index)
{
    return &g_array_index(series->findings, struct finding, index);
}

static inline const struct series_run *step_run(const struct step *step, size_t index)
{
    return &g_array_index(step->runs, struct series_run, index);
}

/* That of its median run. */
static inline const struct report *step_report(const struct step *step)
{
    return step_run(step, (step->runs->len - 1) / 2)->report;
}

/* It was asked for several numbers of threads, and ran on one. */
static inline bool step_ignores_variable(const struct step *step)
{
    return step->least_asked != step->most_asked;
}

/* There is something to compare, or a reason why not. */
static inline bool series_is_telling(const struct run_series *series)
{
    return series->steps->len > 1 || step_ignores_variable(series_last(series));
}

/* How many times the first step's threads it has. */
static inline double step_ideal_speedup(const struct run_series *series, const struct step *step)
{
    return (double)step->threads / series_step(series, 0)->threads;
}

/* The median; and as a fraction the mean's 95% margin, which is NaN for a single run. */
double step_wall_ns(const struct step *step);
double step_noise(const struct step *step);
/* Over the first step. */
double step_speedup(const struct run_series *series, const struct step *step);
double step_speedup_noise(const struct run_series *series, const struct step *step);
double step_efficiency(const struct run_series *series, const struct step *step);
/* What the growth of a class takes from the ideal speed-up. All add up to what is missing. */
double step_lost_speedup(const struct run_series *series, const struct step *step,
                         enum time_class which);

/* That with the fewest threads which is not surely slower than the fastest. */
const struct step *series_best(const struct run_series *series);

/* Turns the times of a report that covers part of its run into those of all of it. */
static inline double report_to_whole_run(const struct report *report)
{
    return (double)report->wall_ns / (double)report->covered_ns;
}
