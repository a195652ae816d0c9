#include "analysis/scale/work_growth.h"

#include <math.h>

#include "analysis/compare/verdict.h"
#include "analysis/losses/finders/finders.h"
#include "analysis/scale/growth_cause.h"

/* Equal work takes this much longer on a fuller machine; and a single pair of runs proves less. */
static const double LEAST_GROWTH = 1.25;
static const double LEAST_GROWTH_UNREPEATED = 1.5;

/* What the runs of a step did at one site. */
struct site_work {
    struct moments log_ns;
    const struct site_ledger *typical; /* in the step's own report; may be NULL */
};

static const struct site_ledger *find_site(const struct report *report, const struct site *site)
{
    for (size_t i = 0; i < report->sites->len; i++)
        if (report_site(report, i)->site == site)
            return (const struct site_ledger *)report_site(report, i);
    return NULL;
}

/* Without a site, that of the code outside all of them. */
static double work_ns(const struct report *report, const struct site *site)
{
    const struct site_ledger *found = site ? find_site(report, site) : NULL;
    int64_t ns = found ? found->profile.time_ns[CLASS_WORK] : 0;

    if (!site) {
        ns = report->time_ns[CLASS_WORK];
        for (size_t i = 0; i < report->sites->len; i++)
            ns -= report_site(report, i)->time_ns[CLASS_WORK];
    }
    return (double)ns * report_to_whole_run(report);
}

static struct site_work measure(const struct step *step, const struct site *site)
{
    struct site_work work = {.typical = site ? find_site(step_report(step), site) : NULL};

    for (unsigned i = 0; i < step->runs->len; i++)
        durations_add(&work.log_ns, llround(work_ns(step_run(step, i)->report, site)));
    return work;
}

static bool has_surely_grown(const struct moments *first, const struct moments *last)
{
    const double growth = last->mean - first->mean;

    if (first->count < FEWEST_RUNS || last->count < FEWEST_RUNS)
        return growth >= log(LEAST_GROWTH_UNREPEATED);
    return growth >= log(LEAST_GROWTH) && growth > welch_margin(first, last);
}

/* Threads that contend for a lock, an atomic or the runtime's queue slow the code around it too. */
static bool is_explained(const struct run_series *series, const struct site *site)
{
    for (size_t i = 0; site && i < series->findings->len; i++) {
        const struct finding *finding = series_finding(series, i);

        if ((finding->cause == CAUSE_CONTENTION || finding->cause == CAUSE_TOO_FINE ||
             finding->cause == CAUSE_LOCK) &&
            finding_at(finding, site))
            return true;
    }
    return false;
}

/* `real_part` of a site's growth has not just moved there from another. */
static void judge(struct run_series *series, const struct site *site, double real_part)
{
    const struct step *first_step = series_step(series, 0);
    const struct step *last_step = series_last(series);
    const struct report *report = step_report(last_step);
    const struct site_work first = measure(first_step, site);
    const struct site_work last = measure(last_step, site);
    /* Like the other findings, it is of the steps' median runs. */
    const double first_ns = fmax(work_ns(step_report(first_step), site), 1);
    const double last_ns = work_ns(report, site);
    const double lost_ns = real_part * (last_ns - first_ns) / report_to_whole_run(report);

    /* A path that only a team takes has nothing to be compared with. */
    if ((site && !first.typical) || !has_surely_grown(&first.log_ns, &last.log_ns) ||
        !is_significant(report, lost_ns / (site ? last_step->threads : last_step->ranks)) ||
        is_explained(series, site))
        return;
    struct finding finding = {
        .site = site ? site : trace_site(report->run->trace, 0),
        .profile = site ? &last.typical->profile : NULL,
        .lost_ns = llround(lost_ns),
        .gain_ns = llround(MIN(lost_ns / (site ? last_step->threads : last_step->ranks),
                               (double)report_untraced_ns(report))),
        .worst = longest_instance(report, last.typical),
        .growth = {.first_threads = first_step->threads,
                   .last_threads = last_step->threads,
                   .first_ns = first_ns,
                   .last_ns = last_ns},
    };

    growth_explain(&finding, (struct site_at_step){step_report(first_step), first.typical},
                   (struct site_at_step){report, last.typical});
    g_array_append_val(series->findings, finding);
}

static double growth_ns(const struct run_series *series, const struct site *site)
{
    return exp(measure(series_last(series), site).log_ns.mean) -
           exp(measure(series_step(series, 0), site).log_ns.mean);
}

void work_growth_find(struct run_series *series)
{
    const struct step *first = series_step(series, 0);
    const struct step *last = series_last(series);
    const struct report *report = step_report(last);
    const double all_ns = last->time_ns[CLASS_WORK] - first->time_ns[CLASS_WORK];
    double sites_ns = MAX(growth_ns(series, NULL), 0);

    for (size_t i = 0; i < report->sites->len; i++)
        sites_ns += fmax(growth_ns(series, report_site(report, i)->site), 0);
    if (all_ns <= 0 || sites_ns <= 0)
        return;
    for (size_t i = 0; i < report->sites->len; i++)
        judge(series, report_site(report, i)->site, MIN(all_ns / sites_ns, 1));
    if (last->ranks > first->ranks)
        judge(series, NULL, MIN(all_ns / sites_ns, 1));
}
