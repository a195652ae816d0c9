#include "analysis/scale/series.h"

#include <math.h>

#include "analysis/compare/verdict.h"
#include "analysis/compare/width.h"
#include "analysis/scale/growing_losses.h"
#include "base/order.h"
#include "trace/builds.h"

/* The number that OMP_NUM_THREADS gave all ranks together; 0 if one had none. */
static unsigned asked_threads(const struct run *run)
{
    unsigned sum = 0;

    for (unsigned i = 0; i < run->processes->len; i++) {
        const struct process *process = run_process(run, i);
        const char *asked = surroundings_variable(&process->surroundings, "OMP_NUM_THREADS");

        if (!asked)
            return 0;
        if (i == 0 || process->rank != run_process(run, i - 1)->rank)
            sum += (unsigned)MIN(g_ascii_strtoull(asked, NULL, 10), MAX_THREADS);
    }
    return sum;
}

static const struct run *longest_job(const struct trial *trial)
{
    const struct run *longest = trial->runs->pdata[0];

    for (unsigned i = 1; i < trial->runs->len; i++)
        if (((const struct run *)trial->runs->pdata[i])->duration_ns > longest->duration_ns)
            longest = trial->runs->pdata[i];
    return longest;
}

static void clear_run(void *run)
{
    report_free(((struct series_run *)run)->report);
}

static void clear_step(void *step)
{
    g_array_unref(((struct step *)step)->runs);
}

static struct step *step_for(struct run_series *series, const struct report *report)
{
    const struct width width = width_of(report);

    for (unsigned i = 0; i < series->steps->len; i++) {
        struct step *step = &g_array_index(series->steps, struct step, i);

        if (step->ranks == width.ranks &&
            !widths_differ(width, width_of(step_run(step, 0)->report)))
            return step;
    }
    struct step step = {.ranks = width.ranks,
                        .runs = g_array_new(FALSE, FALSE, sizeof(struct series_run))};

    g_array_set_clear_func(step.runs, clear_run);
    g_array_append_val(series->steps, step);
    return &g_array_index(series->steps, struct step, series->steps->len - 1);
}

/* A launcher's own arguments may differ, since they set the number of ranks. */
static bool is_same_experiment(const struct run *a, const struct run *b)
{
    return g_str_equal(a->name, b->name) &&
           g_str_equal(run_process(a, 0)->command, run_process(b, 0)->command);
}

/* Trials come newest first, and at each step the newest sets the standard. */
static bool take_trial(struct run_series *series, const struct trial *trial, GError **error)
{
    struct series_run run = {trial, report_new(longest_job(trial), NULL, error)};

    if (!run.report)
        return false;
    struct step *step = report_is_empty(run.report) ? NULL : step_for(series, run.report);

    if (step && (step->runs->len == 0 ||
                 is_same_experiment(&trial->whole, &step_run(step, 0)->trial->whole))) {
        g_array_append_val(step->runs, run);
    } else {
        series->unlike++;
        clear_run(&run);
    }
    return true;
}

static bool take_trials(struct run_series *series, const GPtrArray *trials, GError **error)
{
    for (unsigned i = 0; i < trials->len; i++)
        if (!take_trial(series, trials->pdata[i], error))
            return false;
    return true;
}

static void note_asked(struct step *step)
{
    for (unsigned i = 0; i < step->runs->len; i++) {
        const unsigned asked = asked_threads(step_run(step, i)->report->run);

        if (asked > 0)
            step->least_asked = step->least_asked ? MIN(step->least_asked, asked) : asked;
        step->most_asked = MAX(step->most_asked, asked);
    }
}

/*
 * The runs like the newest are the series. If they have only one count, then that may be among the
 * arguments or in the name, and other runs of the same build are taken too.
 */
static bool gather(struct run_series *series, GError **error)
{
    const GPtrArray *trials = series->trials;
    const struct outcome usual = outcome_usual(trials, trials);
    const struct run *newest = trials->pdata[trials->len - 1];
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();

    for (unsigned i = trials->len; i-- > 0;) {
        struct run *run = trials->pdata[i];

        if (runs_differ_in_build(run, newest) ||
            !g_str_equal(run_process(run, 0)->program, run_process(newest, 0)->program))
            series->unlike++;
        else if (!outcomes_equal(outcome_of(run), usual))
            g_ptr_array_add(series->failed, run);
        else
            g_ptr_array_add(is_same_experiment(run, newest) ? alike : others, run);
    }
    if (!take_trials(series, alike, error))
        return false;
    if (series->steps->len == 1)
        note_asked(&g_array_index(series->steps, struct step, 0));
    if (series->steps->len > 0 && series_is_telling(series)) {
        series->unlike += others->len;
        return true;
    }
    return take_trials(series, others, error);
}

static int by_duration(const void *a, const void *b)
{
    const int64_t first = ((const struct series_run *)a)->trial->whole.duration_ns;
    const int64_t second = ((const struct series_run *)b)->trial->whole.duration_ns;

    return COMPARE(first, second);
}

static int by_threads(const void *a, const void *b)
{
    const struct step *first = a;
    const struct step *second = b;

    if (first->threads != second->threads)
        return first->threads < second->threads ? -1 : 1;
    return COMPARE(first->ranks, second->ranks);
}

/* The classes add up to threads x the median time. What a script does around its job is serial. */
static void sum_up(struct step *step)
{
    g_array_sort(step->runs, by_duration);
    note_asked(step);
    step->threads = step_report(step)->threads;
    for (unsigned i = 0; i < step->runs->len; i++)
        durations_add(&step->log_durations, step_run(step, i)->trial->whole.duration_ns);

    const double each_ns = step->threads * step_wall_ns(step) / step->runs->len;

    for (unsigned i = 0; i < step->runs->len; i++) {
        const struct series_run *run = step_run(step, i);
        const double part = (double)run->report->wall_ns / (double)run->trial->whole.duration_ns;

        for (int which = 0; which < CLASS_COUNT; which++)
            step->time_ns[which] += each_ns * part * report_share(run->report, which);
        step->time_ns[CLASS_SERIAL] += each_ns * (1 - part);
    }
}

struct run_series *series_new(const struct trace *trace, GError **error)
{
    struct run_series *series = g_new(struct run_series, 1);

    *series =
        (struct run_series){trials_find(trace), g_array_new(FALSE, FALSE, sizeof(struct step)),
                            g_array_new(FALSE, FALSE, sizeof(struct finding)), g_ptr_array_new()};
    g_array_set_clear_func(series->steps, clear_step);
    const bool is_read = gather(series, error);

    if (is_read && series->steps->len == 0)
        g_set_error(error, TRACE_ERROR, 0, "no run of %s both reached its end and used OpenMP",
                    trace_newest_run(trace)->name);
    if (!is_read || series->steps->len == 0) {
        series_free(series);
        return NULL;
    }
    for (unsigned i = 0; i < series->steps->len; i++) {
        sum_up(&g_array_index(series->steps, struct step, i));
        series->commands_differ |=
            !g_str_equal(run_process(step_report(series_step(series, i))->run, 0)->command,
                         run_process(step_report(series_step(series, 0))->run, 0)->command);
    }
    g_array_sort(series->steps, by_threads);
    if (series_last(series)->threads > series_step(series, 0)->threads)
        growing_losses_find(series);
    return series;
}

void series_free(struct run_series *series)
{
    if (!series)
        return;
    g_ptr_array_unref(series->failed);
    g_array_unref(series->findings);
    g_array_unref(series->steps);
    g_ptr_array_unref(series->trials);
    g_free(series);
}
