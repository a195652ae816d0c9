#include "analysis/losses/ceiling.h"

#include <math.h>

#include "analysis/losses/finders/finders.h"

static bool has_fine_chunks(const struct site_ledger *site)
{
    return site_spans(site, KIND_CHUNK) > site_spans(site, KIND_LOOP);
}

/* The thread time in a site's forks and barriers, as against handing out its tasks or chunks. */
static double meeting_ns(const struct site_ledger *site)
{
    if (site->grains <= 0 || site->nested_runs > 0 || site->runs[KIND_TASK] > 0)
        return 0;
    return MAX((double)site->profile.time_ns[CLASS_RUNTIME] -
                   (has_fine_chunks(site) ? site->sampled_runtime_ns : 0),
               0);
}

/* The wall time of those, on so many threads. Fewer are supposed to need less in proportion. */
static double meeting_wall_ns(const struct site_ledger *site, double threads)
{
    const double team = MAX(site_mean_team_size(site), 1);

    return meeting_ns(site) / team * MIN(threads / team, 1);
}

/* The replay took for work what samples have since moved out of it. */
static double floor_ns(const struct site_ledger *site)
{
    const double work_ns = (double)site->profile.time_ns[CLASS_WORK];

    return site->unseen_ns > 0 ? site->floor_ns * work_ns / (work_ns + site->unseen_ns)
                               : site->floor_ns;
}

double ceiling_speedup(const struct report *report, double threads)
{
    double shared_ns = (double)program_time_ns(report->time_ns) - report->serial_code_ns;
    double alone_ns = report->serial_code_ns;
    double team_ns = report->serial_code_ns;

    for (size_t i = 0; i < report->sites->len; i++) {
        const struct site_ledger *site = report_site_ledger(report, i);

        shared_ns += MAX((double)site->profile.time_ns[CLASS_RUNTIME] - meeting_ns(site), 0);
        alone_ns += meeting_wall_ns(site, MAX(site_mean_team_size(site) / 2, 1));
        team_ns += meeting_wall_ns(site, threads) +
                   MAX(floor_ns(site) - site->floored_work_ns / threads, 0);
    }
    shared_ns = MAX(shared_ns, 0);
    if (alone_ns + shared_ns <= 0)
        return (double)NAN;
    return CLAMP((alone_ns + shared_ns) / (team_ns + shared_ns / threads), 1, threads);
}

static enum limit limit_at(const struct site_ledger *site)
{
    /* gcc gives an ordered part the line of its loop. */
    if (kind_has(site->profile.kind, TRAIT_MUTEX) || site_spans(site, KIND_ORDERED) > 0)
        return LIMIT_LOCK;
    return site->profile.kind == KIND_LOOP       ? LIMIT_ITERATIONS
           : site->profile.kind == KIND_SECTIONS ? LIMIT_SECTIONS
           : site->profile.kind == KIND_TASK     ? LIMIT_TASKS
                                                 : LIMIT_SERIAL;
}

struct limit_sum {
    double ns;
    double most_ns;
    const struct site_profile *site;
};

static void add_to(struct limit_sum *sum, const struct site_profile *site, double ns)
{
    sum->ns += ns;
    if (ns > sum->most_ns)
        *sum = (struct limit_sum){sum->ns, ns, site};
}

struct ceiling_limit ceiling_limit(const struct report *report)
{
    struct limit_sum sums[LIMIT_COUNT] = {0};
    enum limit most = LIMIT_SERIAL;

    add_to(&sums[LIMIT_SERIAL], NULL, report->serial_code_ns);
    for (size_t i = 0; i < report->sites->len; i++) {
        const struct site_ledger *site = report_site_ledger(report, i);

        add_to(&sums[limit_at(site)], &site->profile, floor_ns(site));
        add_to(&sums[LIMIT_FORKS], &site->profile, meeting_wall_ns(site, (double)INFINITY));
    }
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        most = sums[limit].ns > sums[most].ns ? (enum limit)limit : most;
    return (struct ceiling_limit){most, sums[most].site};
}
