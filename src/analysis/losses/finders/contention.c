/* A lock outside OpenMP makes no event. It shows in the way that a team's threads sleep. */
#include "analysis/hot/blame.h"
#include "analysis/hot/hot.h"
#include "analysis/losses/finders/finders.h"

enum {
    ENOUGH_SLEEPS = 20,
    ENOUGH_SAMPLES = 5,
    /* No timer and no device wakes a thread this soon. */
    BRIEF_SLEEP_NS = 30000,
    FREQUENT_SLEEP_EVERY_NS = 2000000,
};

/* A lock that is held for a moment: waiters are in the kernel for longer than they sleep. */
static bool sleeps_briefly(const struct site_ledger *site)
{
    return site->sleeps * FREQUENT_SLEEP_EVERY_NS >= site_code_ns(site) &&
           !site_has_page_faults(site) &&
           site->asleep_ns <= MAX(site->sleeps * BRIEF_SLEEP_NS, site->system_ns);
}

/* A waiter may also find the lock free again by the time that it is in the kernel. */
static bool is_more_in_kernel(const struct site_ledger *site)
{
    return site->system_ns > site->asleep_ns && !site_has_page_faults(site);
}

/* A lock that is always held: the team gets exactly one thread's worth done. */
static bool takes_turns(const struct site_ledger *site)
{
    const int64_t *time_ns = site->profile.time_ns;
    const double wall_ns = (double)(site_thread_time_ns(&site->profile) - time_ns[CLASS_SERIAL]) /
                           site_mean_team_size(site);
    const double running_ns = (double)time_ns[CLASS_WORK] + site->system_ns;
    /* A waiter goes to sleep and wakes while the holder runs. */
    const double waking_ns = MIN((double)site->system_ns, (double)site->sleeps * BRIEF_SLEEP_NS);

    return running_ns - waking_ns <= 1.05 * wall_ns &&
           running_ns + (double)time_ns[CLASS_PREEMPTED] >= 0.98 * wall_ns &&
           (double)time_ns[CLASS_BLOCKED] >= 0.75 * (site_mean_team_size(site) - 1) * wall_ns;
}

/* Samples show a lock however much of the time it is held, and however seldom a waiter sleeps. */
static bool is_in_lock_calls(const struct report *report, const struct site_ledger *site,
                             enum blame time)
{
    const struct hot_tally *tally = hot_tally_of_site(report->hot, site->profile.site);
    const struct hot_line locking = hot_tally_chore(tally, CHORE_LOCKING);
    const struct hot_line all = hot_tally_total(tally);

    return locking.samples >= ENOUGH_SAMPLES &&
           (double)blamed_ns(&locking, time) > 0.8 * (double)blamed_ns(&all, time);
}

static void add(struct report *report, struct site_ledger *site, enum remedy remedy)
{
    struct loss loss = {0};

    loss_take(&loss, &site->losses[CAUSE_BLOCKED], 1);
    if (!site_has_page_faults(site))
        loss_take(&loss, &site->losses[CAUSE_KERNEL], 1);

    struct finding *finding = finding_add(report, CAUSE_CONTENTION, site, &loss);
    if (finding) {
        finding->delay = site_delays(site);
        finding->remedy = remedy;
    }
}

void find_contention(struct report *report, G_GNUC_UNUSED struct ledger *sum)
{
    for (size_t i = 0; i < report->sites->len; i++) {
        struct site_ledger *site = report_site_ledger(report, i);
        const bool is_shared = site_mean_team_size(site) > 1 && site->profile.kind != KIND_SINGLE;
        const bool is_concurrent = is_shared || site->profile.kind == KIND_TASK;

        if (!is_concurrent || site->sleeps <= 0 || report->threads < 2)
            continue;
        const bool sleeps_often = site->sleeps >= ENOUGH_SLEEPS;

        if ((sleeps_often && sleeps_briefly(site)) ||
            (is_more_in_kernel(site) && is_in_lock_calls(report, site, BLAME_KERNEL)))
            add(report, site, REMEDY_AVOID_HIDDEN_LOCK);
        else if (sleeps_often && is_shared && site->profile.kind != KIND_SECTIONS &&
                 takes_turns(site))
            add(report, site, REMEDY_SHORTEN_OWN_LOCK);
        else if (sleeps_often && is_in_lock_calls(report, site, BLAME_SLEEP))
            add(report, site, REMEDY_SHORTEN_SAMPLED_LOCK);
    }
    find_atomic_updates(report);
}
