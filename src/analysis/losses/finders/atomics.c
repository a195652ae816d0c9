/* An atomic update makes no event and never sleeps, so only stack samples show it. */
#include "analysis/hot/hot.h"
#include "analysis/losses/finders/finders.h"

enum { ENOUGH_SAMPLES = 8 };

static const double LEAST_SHARE = 0.3;

/*
 * The code around an update cannot overlap with it, and may wait for the same cache line: for as
 * long again, as often as that line is busy. Both shares are of the site's time.
 */
static double most_share_around(double share)
{
    return MIN(share * share, 1 - share);
}

/* Of the site's sampled time; 0 if that rests on too few samples. */
static double atomic_share(const struct report *report, const struct site_ledger *site)
{
    g_autoptr(GArray) lines = hot_of_site(report->hot, site->profile.site);
    int64_t atomic_ns = 0;
    uint64_t samples = 0;

    for (size_t i = 0; i < lines->len; i++) {
        const struct hot_line *line = hot_line_at(lines, i);

        atomic_ns += line->atomic_ns;
        samples += line->atomic_ns > 0 ? line->samples : 0;
    }
    return samples >= ENOUGH_SAMPLES ? (double)atomic_ns / (double)hot_lines_time_ns(lines) : 0;
}

void find_atomic_updates(struct report *report)
{
    for (size_t i = 0; i < report->sites->len; i++) {
        const struct site_ledger *site = report_site_ledger(report, i);
        const enum kind kind = site->profile.kind;
        const double threads = kind == KIND_TASK ? report->threads : site_mean_team_size(site);
        const double share = threads > 1 && kind != KIND_SINGLE ? atomic_share(report, site) : 0;
        const double margin = most_share_around(share) / 2;
        const double lost_ns = (share + margin) * (double)site->profile.time_ns[CLASS_WORK];
        /* The work is summed over ranks, which run side by side. */
        const struct loss loss = {(int64_t)lost_ns,
                                  lost_ns / MAX(threads, 1) / report->per_rank->len};
        struct finding *finding =
            share >= LEAST_SHARE ? finding_add(report, CAUSE_CONTENTION, site, &loss) : NULL;

        if (finding) {
            finding->delay = site_delays(site);
            finding->delay.atomic_ns = share * (double)site->profile.time_ns[CLASS_WORK];
            finding->remedy = REMEDY_AVOID_ATOMIC;
            finding->estimate = true;
            finding->gain_below_ns = finding->gain_above_ns =
                loss.gain_ns * margin / (share + margin);
        }
    }
}
