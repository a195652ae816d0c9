/* The figures that set one step of a series against another. */
#include <math.h>

#include "analysis/compare/verdict.h"
#include "analysis/scale/series.h"

double step_wall_ns(const struct step *step)
{
    const struct trial *shorter = step_run(step, (step->runs->len - 1) / 2)->trial;
    const struct trial *longer = step_run(step, step->runs->len / 2)->trial;

    return fmax(((double)shorter->whole.duration_ns + (double)longer->whole.duration_ns) / 2, 1);
}

double step_noise(const struct step *step)
{
    const struct moments *logs = &step->log_durations;

    if (logs->count < 2)
        return (double)NAN;
    return student_t_95(logs->count - 1) * sqrt(moments_variance(logs) / logs->count);
}

double step_speedup(const struct run_series *series, const struct step *step)
{
    return step_wall_ns(series_step(series, 0)) / step_wall_ns(step);
}

static double margin_between(const struct step *a, const struct step *b)
{
    return a->runs->len > 1 && b->runs->len > 1 ? welch_margin(&a->log_durations, &b->log_durations)
                                                : (double)NAN;
}

double step_speedup_noise(const struct run_series *series, const struct step *step)
{
    return step == series_step(series, 0) ? (double)NAN
                                          : margin_between(series_step(series, 0), step);
}

double step_efficiency(const struct run_series *series, const struct step *step)
{
    return step_speedup(series, step) / step_ideal_speedup(series, step);
}

double step_lost_speedup(const struct run_series *series, const struct step *step,
                         enum time_class which)
{
    const struct step *first = series_step(series, 0);

    return (step->time_ns[which] - first->time_ns[which]) / (first->threads * step_wall_ns(step));
}

static const struct step *series_fastest(const struct run_series *series)
{
    const struct step *fastest = series_step(series, 0);

    for (unsigned i = 1; i < series->steps->len; i++)
        if (step_wall_ns(series_step(series, i)) < step_wall_ns(fastest))
            fastest = series_step(series, i);
    return fastest;
}

const struct step *series_best(const struct run_series *series)
{
    /* However noisy the runs, a difference of this much is not put down to chance. */
    const double most_margin = 0.1;
    const struct step *fastest = series_fastest(series);
    const struct step *best = series_step(series, 0);

    while (log(step_wall_ns(best) / step_wall_ns(fastest)) >
           fmin(fmax(margin_between(best, fastest), SAME_WITHIN_PERCENT / 100.0), most_margin))
        best++;
    return best;
}
