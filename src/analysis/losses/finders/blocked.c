#include "analysis/losses/finders/finders.h"

static void find_in_serial_code(struct report *report, struct ledger *sum)
{
    struct loss loss = sum->outside->losses[CAUSE_BLOCKED];
    const struct stretch *worst = take_idle_in_serial_code(&loss, sum, CLASS_BLOCKED);

    /* It waits for threads that do the work, as in pthread_join. */
    if (report->host.other_threads_ns >= host_part(report) * sum->outside->asleep_ns / 2) {
        report->awaiting_threads_ns = loss.gain_ns;
        return;
    }
    struct finding *finding = finding_add(report, CAUSE_BLOCKED, NULL, &loss);
    if (!finding)
        return;
    finding->delay = site_delays(sum->outside);
    finding->remedy = process_may_hide_mpi(finding->worst.lane->process) ? REMEDY_OVERLAP_UNLESS_MPI
                                                                         : REMEDY_OVERLAP_WAIT;
    if (worst) {
        finding_place_beside(finding, report, worst);
        finding->is_spread = worst->delay_ns[CLASS_BLOCKED] < 0.9 * sum->outside->asleep_ns;
    }
}

void find_blocked(struct report *report, struct ledger *sum)
{
    for (size_t i = 0; i < report->sites->len; i++) {
        struct site_ledger *site = report_site_ledger(report, i);

        /* Threads that fault take turns at the process's memory map. */
        if (site_has_page_faults(site) && site->asleep_ns < site->system_ns / 4)
            loss_take(&site->losses[CAUSE_KERNEL], &site->losses[CAUSE_BLOCKED], 1);

        struct loss loss = site->losses[CAUSE_BLOCKED];
        if (loss.lost_ns == 0)
            continue;
        take_idle_beside(&loss, site, site->asleep_ns);

        struct finding *finding = finding_add(report, CAUSE_BLOCKED, site, &loss);
        if (finding) {
            finding->delay = site_delays(site);
            finding->remedy = REMEDY_BATCH_WAITS;
        }
    }
    find_in_serial_code(report, sum);
}
