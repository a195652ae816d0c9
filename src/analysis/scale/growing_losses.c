#include "analysis/scale/growing_losses.h"

#include "analysis/losses/findings.h"
#include "analysis/scale/work_growth.h"

/* Small losses that are told together may be led by another site in each run. */
static bool is_same_loss(const struct finding *a, const struct finding *b)
{
    return a->cause == b->cause &&
           (a->is_spread || b->is_spread || finding_at(a, b->site) || finding_at(b, a->site));
}

/* Of a whole run; 0 if the report has no such finding. */
static double lost_likewise_ns(const struct report *report, const struct finding *finding)
{
    for (size_t i = 0; i < report->findings->len; i++)
        if (is_same_loss(report_finding(report, i), finding))
            return (double)report_finding(report, i)->lost_ns * report_to_whole_run(report);
    return 0;
}

static bool is_in_most_runs(const struct step *step, const struct finding *finding)
{
    unsigned count = 0;

    for (unsigned i = 0; i < step->runs->len; i++)
        count += lost_likewise_ns(step_run(step, i)->report, finding) > 0;
    return 2 * count > step->runs->len;
}

static bool grows(const struct run_series *series, const struct finding *finding)
{
    const double least_growth = 1.25;
    const struct report *report = step_report(series_last(series));
    const double whole = report_to_whole_run(report);
    const double first_ns = lost_likewise_ns(step_report(series_step(series, 0)), finding);
    const double last_ns = (double)finding->lost_ns * whole;

    return last_ns >= least_growth * first_ns &&
           is_significant(report, (double)finding->gain_ns * (1 - first_ns / MAX(last_ns, 1)));
}

void growing_losses_find(struct run_series *series)
{
    const struct report *report = step_report(series_last(series));

    for (size_t i = 0; i < report->findings->len; i++) {
        const struct finding *finding = report_finding(report, i);

        if (grows(series, finding) && is_in_most_runs(series_last(series), finding))
            g_array_append_vals(series->findings, finding, 1);
    }
    work_growth_find(series);
    g_array_sort(series->findings, findings_by_gain);
}
