/* Workers that sleep too soon. Those that spin too long are found in oversubscribed.c. */
#include "analysis/losses/finders/finders.h"

static const double SPINNING_WAIT_NS = 2000;

/* The variable may be another runtime's, so the threads must be seen to sleep. */
static void find_sleeping_workers(struct report *report, struct ledger *sum)
{
    const struct host *host = &report->host;
    struct pooled_loss pool = {0};
    double sleeps = 0;
    double waits = 0;

    for (size_t i = 0; i < report->per_thread->len; i++)
        sleeps += report_thread(report, i)->sleeps;
    for (size_t i = 0; i < report->sites->len; i++) {
        sleeps -= report_site_ledger(report, i)->sleeps;
        waits += report_site_ledger(report, i)->grains;
    }
    if (sleeps < MAX(waits / 4, 100))
        return;
    /* Unless others took its CPU, a thread's wait for one is part of waking up. */
    if (host->knows_rivals && host->rivals_ns + host->stolen_ns < host->delay_ns / 2)
        pool = pool_preemption(report, sum);
    for (size_t i = 0; i < report->sites->len; i++)
        if (report_site_ledger(report, i)->grains > 0)
            pool_loss(&pool, sum, report_site_ledger(report, i), CAUSE_TOO_FINE);
    /* Threads that spin take a while to meet as well. */
    pool.loss.gain_ns *= 1 - MIN(waits * SPINNING_WAIT_NS / (double)MAX(pool.loss.lost_ns, 1), 1);

    struct finding *finding =
        finding_add_pooled(report, CAUSE_WAIT_POLICY, &pool, REMEDY_LET_WORKERS_SPIN);
    if (finding) {
        finding->around.variable = host_sleep_variable(host);
        finding->around.sleeps = sleeps;
    }
}

/* What waking up costs is the price of leaving the CPUs to other threads, if they use far more. */
static void excuse_wakings(const struct report *report)
{
    if (host_part(report) * (double)report->time_ns[CLASS_RUNTIME] >
        report->host.other_threads_ns / 4)
        return;
    for (size_t i = 0; i < report->sites->len; i++)
        if (report_site_ledger(report, i)->grains > 0)
            report_site_ledger(report, i)->losses[CAUSE_TOO_FINE] = (struct loss){0};
}

void find_wait_policy(struct report *report, struct ledger *sum)
{
    const struct host *host = &report->host;

    if (!host_sleep_variable(host).name)
        return;
    if (host->other_threads_ns >= (double)report->covered_ns / 4)
        excuse_wakings(report);
    else if (host->threads <= host->cpus && (host->quota == 0 || host->threads <= host->quota))
        find_sleeping_workers(report, sum);
}
