/* What of a thread's work in a dropped stretch was of other classes, by the replay's rules. */
#pragma once

#include "analysis/losses/ledger.h"
#include "trace/dropped.h"

/* Its work has its share of all the time that it wanted a CPU for. */
static inline double coarse_preempted_ns(const struct coarse_totals *totals)
{
    const double preempted_ns = 1000 * totals->gain[METER_PREEMPTED_US];
    const double wanted_ns = preempted_ns + 1000 * totals->gain[METER_RUNNING_US];

    return preempted_ns * MIN(coarse_time_ns(totals, ACTIVITY_WORK) / MAX(wanted_ns, 1), 1);
}

static inline double coarse_work_on_cpu_ns(const struct coarse_totals *totals)
{
    return CLAMP(coarse_time_ns(totals, ACTIVITY_WORK) - coarse_preempted_ns(totals), 0,
                 1000 * totals->gain[METER_RUNNING_US]);
}

/* The balance carries the ticks' error on from one stretch to the next, so that it cancels. */
static inline double coarse_kernel_ns_after(const struct coarse_totals *totals, double *balance_ns)
{
    const double tick_error_ns = 40e6;
    const double work_ns = coarse_work_on_cpu_ns(totals);
    const double system_ns = 1000 * totals->gain[METER_SYSTEM_US];
    const double waiting_ns = 1000 * totals->gain[METER_RUNNING_US] - work_ns;
    const double faults_ns = MIN(totals->gain[METER_PAGE_FAULTS] * QUICK_PAGE_FAULT_NS, system_ns);
    const double surplus_ns = *balance_ns + system_ns - waiting_ns;
    const double kernel_ns = MIN(MAX(faults_ns, surplus_ns), work_ns);

    *balance_ns = CLAMP(surplus_ns - kernel_ns, -tick_error_ns, 0);
    return kernel_ns;
}

static inline double coarse_kernel_ns(const struct coarse_totals *totals)
{
    return coarse_kernel_ns_after(totals, &(double){0});
}

/* Only work beyond all the time that it wanted a CPU for is surely sleep. */
static inline double coarse_blocked_ns(const struct coarse_totals *totals)
{
    const double wanted_us = totals->gain[METER_PREEMPTED_US] + totals->gain[METER_RUNNING_US];

    return wanted_us > 0 ? MAX(coarse_time_ns(totals, ACTIVITY_WORK) - 1000 * wanted_us, 0) : 0;
}
