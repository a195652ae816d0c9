/* Each thread clears and merges a copy of a reduction's array, in code that has the directive's
 * line. */
#include "analysis/hot/hot.h"
#include "analysis/losses/finders/finders.h"
#include "trace/symbols/directives.h"

enum { ENOUGH_SAMPLES = 8 };
/* clang gives a loop's counting that line too, but that takes less than this an iteration. */
static const double LOOP_CONTROL_NS = 20;

/* Of the site's sampled time; 0 if that rests on too few samples. */
static double directive_share(const struct report *report, const struct site *site)
{
    g_autoptr(GArray) lines = hot_of_site(report->hot, site);

    for (size_t i = 0; i < lines->len; i++) {
        const struct hot_line *line = hot_line_at(lines, i);

        if (line->site->line == site->line && g_strcmp0(line->site->file, site->file) == 0 &&
            line->samples >= ENOUGH_SAMPLES)
            return (double)line->time_ns / (double)hot_lines_time_ns(lines);
    }
    return 0;
}

void find_array_reductions(struct report *report)
{
    for (size_t i = 0; i < report->sites->len; i++) {
        struct site_ledger *site = report_site_ledger(report, i);
        const struct site *code = site->profile.site;
        const double share = code->file && site->grains > 0 ? directive_share(report, code) : 0;
        const double copying_ns = share * site->grain_work_ns;

        if (share <= 0.5 || copying_ns < LOOP_CONTROL_NS * site->iterations ||
            !directive_reduces_array(report_listing(report, code->file), code->line))
            continue;
        struct loss loss = {0};

        loss_add(&loss, (int64_t)copying_ns, 1 / site_mean_team_size(site) / report->per_rank->len);
        /* The threads merge in turn. */
        loss_take(&loss, &site->losses[CAUSE_IMBALANCE], share);

        struct finding *finding = finding_add(report, CAUSE_TOO_FINE, site, &loss);
        if (!finding)
            continue;
        finding->estimate = true;
        finding->remedy = REMEDY_AVOID_ARRAY_REDUCTION;
        finding->too_fine = (struct grain){
            site->runs[KIND_PARALLEL] > 0 ? KIND_PARALLEL : KIND_LOOP, site->team_runs,
            (site->grain_work_ns - copying_ns) / site->grains, (double)loss.lost_ns / site->grains};
    }
}
