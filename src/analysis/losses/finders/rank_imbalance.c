#include <math.h>

#include "analysis/losses/finders/finders.h"
#include "analysis/ranks/delays.h"

/* One rank is named as the late one if it causes this much of a place's waiting. */
static const double USUAL_RANK_SHARE = 0.75;
/* Ranks with equal work differ by less, and that is worth a finding only if it costs this share. */
static const double LEAST_RATIO = 1.1;
static const double SHARE_DESPITE_DOUBT = 0.05;

static const struct site_ledger *site_in(const struct report *report, uint32_t index)
{
    for (size_t i = 0; i < report->sites->len; i++)
        if (report_site(report, i)->site->index == index)
            return report_site_ledger(report, i);
    return NULL;
}

static const struct stretch *longest_stretch_before(const struct ledger *sum, uint32_t region)
{
    const struct stretch *longest = NULL;
    size_t position = 0;

    for (const struct stretch *stretch; (stretch = id_table_next(&sum->stretches, &position));)
        if (stretch->before == region && (!longest || stretch->duration_ns > longest->duration_ns))
            longest = stretch;
    return longest;
}

static double ratio_of(const struct rank_delay *delay)
{
    return delay->late_ns / MAX(delay->late_ns - delay->excess_ns, 1);
}

static void explain(struct finding *finding, const struct report *report, const struct ledger *sum,
                    const struct rank_delay *delay)
{
    const struct stretch *stretch =
        delay->type == STINT_BEFORE_REGION ? longest_stretch_before(sum, delay->site) : NULL;
    struct rank_evidence *evidence = &finding->ranks;

    *evidence = (struct rank_evidence){.count = delay->ranks->len,
                                       .call = trace_site(report->run->trace, delay->worst_call),
                                       .ratio = ratio_of(delay)};
    for (unsigned i = 0; i < MIN(evidence->count, LATE_RANKS_NAMED); i++) {
        const struct late_rank *rank = &g_array_index(delay->ranks, struct late_rank, i);

        evidence->late[i].process = rank->process;
        evidence->late[i].share = rank->ns / delay->ns;
    }
    finding->site = trace_site(report->run->trace, delay->site);
    finding->stretch.before = delay->site;
    if (stretch)
        finding_place_beside(finding, report, stretch);
    if (evidence->ratio < LEAST_RATIO)
        finding->remedy = REMEDY_DOUBT_RANK_SPEED;
    else if (delay->type != STINT_REGION)
        finding->remedy = REMEDY_SHARE_RANK_SERIAL;
    else
        finding->remedy = evidence->late[0].share >= USUAL_RANK_SHARE ? REMEDY_BALANCE_RANKS
                                                                      : REMEDY_BALANCE_STEPS;
}

/* The replay has charged the waiting where it happened. This moves it to what caused it. */
static void find_from_waits(struct report *report, struct ledger *sum)
{
    const struct rank_delays *delays = report->delays;
    const double in_code_ns = delays->all_ns - delays->preempted_ns - delays->communicating_ns;
    struct loss all = {0};

    for (size_t i = 0; i < report->sites->len; i++) {
        struct loss *losses = report_site_ledger(report, i)->losses;
        struct loss *waiting = &losses[CAUSE_RANK_IMBALANCE];

        loss_take(&losses[CAUSE_PREEMPTED], waiting, delays->preempted_ns / delays->all_ns);
        if (delays->communicating_ns > 0)
            loss_take(
                &losses[CAUSE_MPI], waiting,
                MIN(delays->communicating_ns / (delays->communicating_ns + MAX(in_code_ns, 0)), 1));
        loss_take(&all, waiting, 1);
    }
    for (size_t i = 0; in_code_ns > 0 && i < delays->places->len; i++) {
        const struct rank_delay *delay = &g_array_index(delays->places, struct rank_delay, i);
        const double part = MIN(delay->ns / in_code_ns, 1);
        const struct loss loss = {llround(part * (double)all.lost_ns), part * all.gain_ns,
                                  .worst = delay->worst};

        if (ratio_of(delay) < LEAST_RATIO &&
            loss.gain_ns < SHARE_DESPITE_DOUBT * (double)report->covered_ns)
            continue;
        struct finding *finding =
            finding_add(report, CAUSE_RANK_IMBALANCE,
                        delay->type == STINT_REGION ? site_in(report, delay->site) : NULL, &loss);

        if (finding)
            explain(finding, report, sum, delay);
    }
}

static void find_from_totals(struct report *report)
{
    const struct region_totals *totals = &report->region_totals;
    const struct site_ledger *worst = NULL;
    double worst_ns = 0;
    double mean_ns = 0;

    for (size_t i = 0; i < report->sites->len; i++) {
        const uint32_t index = report_site(report, i)->site->index;
        const double excess_ns = totals->heaviest_ns[index] - totals->sum_ns[index] / totals->ranks;

        mean_ns += totals->sum_ns[index] / totals->ranks;
        if (excess_ns > worst_ns) {
            worst = report_site_ledger(report, i);
            worst_ns = excess_ns;
        }
    }
    const double gain_ns = totals->heaviest_total_ns - mean_ns;
    struct finding *finding =
        worst && totals->heaviest_total_ns >= LEAST_RATIO * mean_ns
            ? finding_add(
                  report, CAUSE_RANK_IMBALANCE, worst,
                  &(struct loss){
                      llround(MIN(gain_ns, (double)report->covered_ns) * report->threads), gain_ns})
            : NULL;

    if (!finding)
        return;
    finding->estimate = true;
    finding->is_spread = worst_ns < 0.9 * gain_ns;
    finding->remedy = REMEDY_BALANCE_RANKS_IF_WAITING;
    finding->ranks = (struct rank_evidence){
        {{totals->heaviest, 1}}, 1, .ratio = totals->heaviest_total_ns / mean_ns};
}

static void excuse_preemption(struct site_ledger *site)
{
    if (site->mpi_own_ns > 0)
        loss_take(&site->losses[CAUSE_PREEMPTED], &site->losses[CAUSE_MPI],
                  MIN(site->mpi_preempted_ns / site->mpi_own_ns, 1));
}

void find_rank_imbalance(struct report *report, struct ledger *sum)
{
    for (size_t i = 0; i < report->sites->len; i++) {
        struct site_ledger *site = report_site_ledger(report, i);

        /* No change to the program would shorten these. */
        if (site_starts_or_ends_mpi(site->profile.site)) {
            report->mpi_start_up_ns += site->losses[CAUSE_MPI].gain_ns;
            site->losses[CAUSE_MPI] = (struct loss){0};
        }
        excuse_preemption(site);
    }
    if (report->delays && report->delays->all_ns > 0)
        find_from_waits(report, sum);
    else if (!report->delays && report->region_totals.ranks > 1)
        find_from_totals(report);
}
