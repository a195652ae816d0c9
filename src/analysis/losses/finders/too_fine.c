#include <math.h>

#include "analysis/losses/finders/finders.h"

/*
 * No event marks the time that the runtime takes to hand out a chunk or to create a task, so it
 * lies in the program's work. Debian's libomp, which is built with its debugging code, takes about
 * this long. For chunks the trace can show that a faster one takes less.
 */
static const double SLOWEST_DISPATCH_NS = 600;
static const double TASK_CREATION_NS = 100;

/* Work is too fine below ten times its cost. Beyond a millisecond, a delay has another cause. */
static const double FINE_WORK_PER_COST = 10;
static const double FINE_NS = 1e6;

static bool is_fine(const struct grain *grain)
{
    return MAX(grain->work_ns, grain->cost_ns) < FINE_NS &&
           grain->work_ns < FINE_WORK_PER_COST * grain->cost_ns;
}

static void add(struct report *report, const struct site_ledger *site, struct grain grain,
                enum remedy remedy, const struct loss *loss)
{
    struct finding *finding = finding_add(report, CAUSE_TOO_FINE, site, loss);

    if (finding) {
        finding->estimate = true;
        finding->too_fine = grain;
        finding->remedy = remedy;
    }
}

/* The share of its teams' threads that one thread is, weighted as the site's losses are. */
static double site_share(const struct report *report, const struct site_ledger *site)
{
    const struct loss *runtime = &site->losses[CAUSE_TOO_FINE];

    return runtime->lost_ns > 0 ? runtime->gain_ns / (double)runtime->lost_ns
                                : 1.0 / report->threads;
}

static void find_fine_tasks(struct report *report, const struct site_ledger *site)
{
    double count = (double)site->runs[KIND_TASK];
    double work_ns = (double)site->profile.time_ns[CLASS_WORK];
    /* Whatever a task's own creations cost lies in its work. */
    double own_creations_ns = MIN(site->tasks_created * TASK_CREATION_NS, work_ns);
    double creation_ns = MIN(count * TASK_CREATION_NS, (double)report->time_ns[CLASS_WORK]);
    struct loss loss = site->losses[CAUSE_TOO_FINE];

    if (site->tasks_created > 0)
        creation_ns = MIN(creation_ns, work_ns);
    loss_add(&loss, llround(creation_ns), site_share(report, site));

    struct grain grain = {KIND_TASK, count, (work_ns - own_creations_ns) / count,
                          (double)loss.lost_ns / count};
    if (is_fine(&grain))
        add(report, site, grain, REMEDY_CUT_OFF, &loss);
}

static void find_fine_chunks(struct report *report, const struct site_ledger *site)
{
    double count = (double)site_spans(site, KIND_CHUNK);
    double each_ns = (double)site->profile.time_ns[CLASS_WORK] / count;
    double cost_ns = MIN(SLOWEST_DISPATCH_NS, each_ns);
    struct loss loss = {0};

    if (site->quickest_dispatch_ns > 0)
        cost_ns = MIN(cost_ns, (double)site->quickest_dispatch_ns);
    loss_add(&loss, llround(count * cost_ns), site_share(report, site));

    struct grain grain = {KIND_CHUNK, count, each_ns - cost_ns, cost_ns};
    if (is_fine(&grain))
        add(report, site, grain, REMEDY_LARGER_CHUNKS, &loss);
}

/* Moves a loss into another that is larger, and has the same cure. */
static void absorb(struct loss *sum, struct loss *part)
{
    if (part->lost_ns > sum->lost_ns)
        return;
    sum->lost_ns += part->lost_ns;
    sum->gain_ns += part->gain_ns;
    *part = (struct loss){0};
}

static void find_fine_phases(struct report *report, struct ledger *sum, struct site_ledger *site)
{
    struct loss loss = site->losses[CAUSE_TOO_FINE];
    uint32_t index = site->profile.site->index;
    double phases = site->grains * site->team_runs / site->team_threads;
    bool one_per_region = phases < 1.5 * (double)site->runs[KIND_PARALLEL];
    struct grain grain = {.kind = one_per_region ? KIND_PARALLEL : KIND_BARRIER,
                          .count = phases,
                          .work_ns = site->grain_work_ns / site->grains,
                          .cost_ns = (double)loss.lost_ns / site->grains};

    if (!is_fine(&grain) || !is_worth_adding(report, &loss))
        return;
    /* At this scale, jitter, system calls and the way to the next region are overhead as well. */
    absorb(&loss, &site->losses[CAUSE_IMBALANCE]);
    if (!site_has_page_faults(site))
        absorb(&loss, &site->losses[CAUSE_KERNEL]);
    absorb(&loss, &ledger_stretch(sum, index, index)->loss);
    grain.cost_ns = (double)loss.lost_ns / site->grains;
    if (site->nested_runs > site->team_runs / 2 && site_mean_team_size(site) <= 1)
        add(report, site, grain, REMEDY_DROP_NESTED, &loss);
    else
        add(report, site, grain, one_per_region ? REMEDY_OUTER_LOOP : REMEDY_FEWER_BARRIERS, &loss);
}

void find_too_fine(struct report *report, struct ledger *sum)
{
    find_array_reductions(report);
    for (size_t i = 0; i < report->sites->len; i++) {
        struct site_ledger *site = report_site_ledger(report, i);

        if (site->runs[KIND_TASK] > 0)
            find_fine_tasks(report, site);
        else if (site->grains > 0)
            find_fine_phases(report, sum, site);
        if (site_spans(site, KIND_CHUNK) > site_spans(site, KIND_LOOP))
            find_fine_chunks(report, site);
    }
}
