#include <math.h>

#include "analysis/losses/finders/finders.h"

/*
 * No event marks the time that the runtime takes to hand out a chunk or to create a task. Without
 * samples it is only known to be no more than these, which Debian's libomp takes.
 */
static const double SLOWEST_DISPATCH_NS = 600;
static const double TASK_CREATION_NS = 100;

/*
 * Samples take for work what a construct costs in the program's own code. The CPU cannot overlap a
 * chunk or task with the last. Each thread of a region works out its bounds, and fetches its
 * variables, of which none or several may have to come from another CPU.
 */
struct entry_cost {
    double least_ns;
    double usual_ns;
    double most_ns;
};

static const struct entry_cost PIECE_ENTRY = {20, 40, 60};
static const struct entry_cost REGION_ENTRY = {0, 100, 400};

/* If none of this many met the runtime, it takes little. */
enum { TELLING_SAMPLES = 20 };

/* Work is too fine below ten times its cost. Beyond a millisecond, a delay has another cause. */
static const double FINE_WORK_PER_COST = 10;
static const double FINE_NS = 1e6;

/* A process with less memory than this, its libraries included, has no data to lose from a cache.
 */
enum { FEW_PAGES = 2048 };

/*
 * What small constructs lose, and by how much thread time that may be off. Samples and guesses err
 * independently, so their margins add up as squares.
 */
struct overhead {
    struct loss loss;
    double below_ns;
    double above_ns;
};

static bool is_fine(const struct grain *grain)
{
    return MAX(grain->work_ns, grain->cost_ns) < FINE_NS &&
           grain->work_ns < FINE_WORK_PER_COST * grain->cost_ns;
}

static void add(struct report *report, const struct site_ledger *site, struct grain grain,
                enum remedy remedy, const struct overhead *overhead)
{
    struct finding *finding = finding_add(report, CAUSE_TOO_FINE, site, &overhead->loss);

    if (!finding)
        return;
    const double share = overhead->loss.gain_ns / (double)MAX(overhead->loss.lost_ns, 1);

    finding->estimate = true;
    finding->too_fine = grain;
    finding->remedy = remedy;
    finding->gain_below_ns = share * overhead->below_ns;
    finding->gain_above_ns = share * overhead->above_ns;
}

/* The share of its teams' threads that one thread is, weighted as the site's losses are. */
static double site_share(const struct report *report, const struct site_ledger *site)
{
    const struct loss *runtime = &site->losses[CAUSE_TOO_FINE];

    return runtime->lost_ns > 0 ? runtime->gain_ns / (double)runtime->lost_ns
                                : 1.0 / report->threads;
}

static bool is_sampled(const struct site_ledger *site)
{
    return site->sampled_runtime_ns > 0 || site->work_samples >= TELLING_SAMPLES;
}

/* With the 95% margin of what samples found. */
static struct overhead overhead_of(const struct site_ledger *site, struct loss loss)
{
    const double margin_ns = 2 * sqrt(site->sampled_variance);

    return (struct overhead){loss, margin_ns, margin_ns};
}

static void add_guess(struct overhead *overhead, double ns, double share)
{
    loss_add(&overhead->loss, llround(ns), share);
    overhead->below_ns = hypot(overhead->below_ns, ns);
}

/* That is taken to be no more than half of the work, or at the very most three quarters. */
static void add_entry_cost(struct overhead *overhead, struct entry_cost cost, double count,
                           double each_ns, double share)
{
    const double ns = MIN(cost.usual_ns, each_ns / 2);

    loss_add(&overhead->loss, llround(count * ns), share);
    overhead->below_ns =
        hypot(overhead->below_ns, count * ns * (1 - cost.least_ns / cost.usual_ns));
    overhead->above_ns =
        hypot(overhead->above_ns, count * (MIN(cost.most_ns, 0.75 * each_ns) - ns));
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

/* At this scale, system calls are the runtime's. */
static void absorb_system_calls(struct loss *sum, struct site_ledger *site)
{
    if (!site_has_page_faults(site))
        absorb(sum, &site->losses[CAUSE_KERNEL]);
}

static bool has_data_to_lose(const struct report *report)
{
    return report->threads > 1 &&
           report->host.process->surroundings.gauges[GAUGE_PEAK_PAGES] >= FEW_PAGES;
}

/* Tiny tasks also take their data from cache to cache. How much that slows them is not seen. */
static void add_lost_locality(struct overhead *overhead, double work_ns, double share)
{
    const double most_ns = MIN(work_ns, (double)overhead->loss.lost_ns) / 2;

    add_guess(overhead, most_ns / 2, share);
    overhead->above_ns = hypot(overhead->above_ns, most_ns / 2);
}

static void find_fine_tasks(struct report *report, struct site_ledger *site)
{
    const double count = (double)site->runs[KIND_TASK];
    const double share = site_share(report, site);
    double work_ns = (double)site->profile.time_ns[CLASS_WORK];
    struct overhead overhead = overhead_of(site, site->losses[CAUSE_TOO_FINE]);

    if (!is_sampled(site)) {
        /* Whatever a task's own creations cost lies in its work. */
        const double most_ns =
            site->tasks_created > 0 ? work_ns : (double)report->time_ns[CLASS_WORK];

        add_guess(&overhead, MIN(count * TASK_CREATION_NS, most_ns), share);
        work_ns -= MIN(site->tasks_created * TASK_CREATION_NS, work_ns);
    }
    const struct grain grain = {KIND_TASK, count, work_ns / count,
                                (double)overhead.loss.lost_ns / count};

    if (!is_fine(&grain) || !is_worth_adding(report, &overhead.loss))
        return;
    absorb_system_calls(&overhead.loss, site);
    if (has_data_to_lose(report))
        add_lost_locality(&overhead, work_ns, share);
    else if (is_sampled(site))
        add_entry_cost(&overhead, PIECE_ENTRY, count, grain.work_ns, share);
    add(report, site, grain, REMEDY_CUT_OFF, &overhead);
}

static void find_fine_chunks(struct report *report, struct site_ledger *site)
{
    const double count = (double)site_spans(site, KIND_CHUNK);
    const double share = site_share(report, site);
    struct loss *runtime = &site->losses[CAUSE_TOO_FINE];
    struct overhead overhead = overhead_of(site, (struct loss){0});
    double each_ns = (double)site->profile.time_ns[CLASS_WORK] / count;

    if (is_sampled(site)) {
        loss_take(&overhead.loss, runtime,
                  MIN(site->sampled_runtime_ns / (double)MAX(runtime->lost_ns, 1), 1));
        add_entry_cost(&overhead, PIECE_ENTRY, count, each_ns, share);
    } else {
        double cost_ns = MIN(SLOWEST_DISPATCH_NS, each_ns);

        if (site->quickest_dispatch_ns > 0)
            cost_ns = MIN(cost_ns, (double)site->quickest_dispatch_ns);
        add_guess(&overhead, count * cost_ns, share);
        each_ns -= cost_ns;
    }
    const struct grain grain = {KIND_CHUNK, count, each_ns, (double)overhead.loss.lost_ns / count};

    if (is_fine(&grain))
        add(report, site, grain, REMEDY_LARGER_CHUNKS, &overhead);
}

/*
 * The threads of the outer team run their nested regions side by side. As far as their time is the
 * runtime's, so are the differences between them.
 */
static void spread_over_outer_team(struct loss *loss, const struct report *report,
                                   const struct site_ledger *nested)
{
    const double overhead_ns = (double)loss->lost_ns;

    for (size_t i = 0; i < report->sites->len; i++) {
        struct site_ledger *outer = report_site_ledger(report, i);
        const double work_ns =
            (double)(outer->profile.time_ns[CLASS_WORK] + nested->profile.time_ns[CLASS_WORK]);

        if (outer->profile.site == nested->outer_region)
            loss->gain_ns =
                MIN(loss->gain_ns, (double)loss->lost_ns / MAX(site_mean_team_size(outer), 1));
        if (outer != nested && (outer->profile.site == nested->outer_region ||
                                outer->profile.region == nested->outer_region))
            loss_take(loss, &outer->losses[CAUSE_IMBALANCE], overhead_ns / (overhead_ns + work_ns));
    }
}

static void find_fine_phases(struct report *report, struct ledger *sum, struct site_ledger *site)
{
    struct overhead overhead = overhead_of(site, site->losses[CAUSE_TOO_FINE]);
    struct loss *loss = &overhead.loss;
    uint32_t index = site->profile.site->index;
    double phases = site->grains * site->team_runs / site->team_threads;
    bool one_per_region = phases < 1.5 * (double)site->runs[KIND_PARALLEL];
    struct grain grain = {.kind = one_per_region ? KIND_PARALLEL : KIND_BARRIER,
                          .count = one_per_region ? (double)site->runs[KIND_PARALLEL] : phases,
                          .work_ns = MAX(site->grain_work_ns - site->unseen_ns, 0) / site->grains,
                          .cost_ns = (double)loss->lost_ns / site->grains};

    if (!is_fine(&grain) || !is_worth_adding(report, loss))
        return;
    /* At this scale, jitter and the way to the next region are overhead as well. */
    absorb(loss, &site->losses[CAUSE_IMBALANCE]);
    absorb_system_calls(loss, site);
    absorb(loss, &ledger_stretch(sum, index, index)->loss);
    grain.cost_ns = (double)loss->lost_ns / site->grains;
    if (one_per_region && site->work_samples > 0)
        add_entry_cost(&overhead, REGION_ENTRY, site->grains, grain.work_ns,
                       site_share(report, site));
    if (site->nested_runs > site->team_runs / 2 && site_mean_team_size(site) <= 1) {
        if (site->outer_region)
            spread_over_outer_team(loss, report, site);
        add(report, site, grain, REMEDY_DROP_NESTED, &overhead);
    } else {
        add(report, site, grain, one_per_region ? REMEDY_OUTER_LOOP : REMEDY_FEWER_BARRIERS,
            &overhead);
    }
}

void find_too_fine(struct report *report, struct ledger *sum)
{
    find_array_reductions(report);
    for (size_t i = 0; i < report->sites->len; i++) {
        struct site_ledger *site = report_site_ledger(report, i);

        if (site_spans(site, KIND_CHUNK) > site_spans(site, KIND_LOOP))
            find_fine_chunks(report, site);
        if (site->runs[KIND_TASK] > 0)
            find_fine_tasks(report, site);
        else if (site->grains > 0)
            find_fine_phases(report, sum, site);
    }
}
