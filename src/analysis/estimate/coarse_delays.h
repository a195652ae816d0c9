/* What of a thread's work in a dropped stretch was of other classes, by the replay's rules. */
#pragma once

#include "analysis/losses/ledger.h"
#include "trace/dropped.h"

static inline double coarse_work_on_cpu_ns(const struct coarse_totals *totals)
{
    return MIN(coarse_time_ns(totals, ACTIVITY_WORK), 1000 * totals->gain[METER_RUNNING_US]);
}

static inline double coarse_kernel_ns(const struct coarse_totals *totals)
{
    const double work_ns = coarse_work_on_cpu_ns(totals);
    const double system_ns = 1000 * totals->gain[METER_SYSTEM_US];
    const double waiting_ns = 1000 * totals->gain[METER_RUNNING_US] - work_ns;
    const double faults_ns = MIN(totals->gain[METER_PAGE_FAULTS] * QUICK_PAGE_FAULT_NS, system_ns);

    return MIN(MAX(faults_ns, system_ns - waiting_ns), work_ns);
}

/* Its work has its share of all the time that it wanted a CPU for. */
static inline double coarse_preempted_ns(const struct coarse_totals *totals)
{
    const double preempted_ns = 1000 * totals->gain[METER_PREEMPTED_US];
    const double wanted_ns = preempted_ns + 1000 * totals->gain[METER_RUNNING_US];

    return preempted_ns * MIN(coarse_time_ns(totals, ACTIVITY_WORK) / MAX(wanted_ns, 1), 1);
}

/* Only work beyond all the time that it wanted a CPU for is surely sleep. */
static inline double coarse_blocked_ns(const struct coarse_totals *totals)
{
    const double wanted_us = totals->gain[METER_PREEMPTED_US] + totals->gain[METER_RUNNING_US];

    return wanted_us > 0 ? MAX(coarse_time_ns(totals, ACTIVITY_WORK) - 1000 * wanted_us, 0) : 0;
}
