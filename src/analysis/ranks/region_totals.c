#include "analysis/ranks/region_totals.h"

/* The mean over the members of its teams, less what they were preempted for. */
static double wall_ns(const struct site_ledger *site)
{
    const struct construct_profile *parts = site ? site->profile.constructs[KIND_PARALLEL] : NULL;

    if (!parts || site->nested_runs > 0)
        return 0;
    const double ns = parts->durations_ns.sum - (double)site->profile.time_ns[CLASS_PREEMPTED];

    return MAX(ns, 0) * (double)MAX(site->runs[KIND_PARALLEL], 1) /
           (double)MAX(parts->durations_ns.count, 1);
}

void region_totals_add(struct region_totals *totals, const struct ledger *rank,
                       const struct process *process)
{
    const size_t sites = rank->trace->sites->len;
    double total_ns = 0;

    if (totals->ranks++ == 0) {
        totals->sum_ns = g_new0(double, sites);
        totals->heaviest_ns = g_new0(double, sites);
    }
    for (size_t i = 0; i < sites; i++) {
        totals->sum_ns[i] += wall_ns(rank->sites[i]);
        total_ns += wall_ns(rank->sites[i]);
    }
    if (totals->heaviest &&
        (total_ns < totals->heaviest_total_ns ||
         (total_ns == totals->heaviest_total_ns && process->rank > totals->heaviest->rank)))
        return;
    totals->heaviest = process;
    totals->heaviest_total_ns = total_ns;
    for (size_t i = 0; i < sites; i++)
        totals->heaviest_ns[i] = wall_ns(rank->sites[i]);
}

void region_totals_clear(struct region_totals *totals)
{
    g_free(totals->sum_ns);
    g_free(totals->heaviest_ns);
}
