#include "analysis/losses/finders/finders.h"

#include <math.h>

#include "trace/symbols/directives.h"

struct instance longest_instance(const struct report *report, const struct site_ledger *site)
{
    const struct construct_profile *construct =
        site ? site->profile.constructs[site->profile.kind] : NULL;

    if (construct && construct->longest[0].lane)
        return construct->longest[0];
    return (struct instance){report_thread(report, 0)->lane, report->range.start_ns,
                             report->range.end_ns};
}

struct finding *finding_add(struct report *report, enum cause cause, const struct site_ledger *site,
                            const struct loss *loss)
{
    if (!is_worth_adding(report, loss))
        return NULL;

    struct finding finding = {
        .cause = cause,
        .site = site ? site->profile.site : trace_site(report->run->trace, 0),
        .profile = site ? &site->profile : NULL,
        .lost_ns = loss->lost_ns,
        .gain_ns = llround(MIN(loss->gain_ns, (double)report_untraced_ns(report))),
        .worst = loss->worst.lane ? loss->worst : longest_instance(report, site),
    };
    g_array_append_val(report->findings, finding);
    return &g_array_index(report->findings, struct finding, report->findings->len - 1);
}

void find_at_each_site(struct report *report, enum cause cause, finding_explainer *explain)
{
    for (size_t i = 0; i < report->sites->len; i++) {
        const struct site_ledger *site = report_site_ledger(report, i);
        struct finding *finding = finding_add(report, cause, site, &site->losses[cause]);

        if (finding)
            explain(finding, report, site);
    }
}

void loss_take(struct loss *sum, struct loss *from, double part)
{
    const struct loss taken = {llround(part * (double)from->lost_ns), part * from->gain_ns,
                               llround(part * (double)from->worst_ns), from->worst};

    loss_merge(sum, &taken, 1);
    from->lost_ns -= taken.lost_ns;
    from->gain_ns -= taken.gain_ns;
}

void finding_place_beside(struct finding *finding, const struct report *report,
                          const struct stretch *stretch)
{
    const uint32_t region = stretch->before == NO_REGION ? stretch->after : stretch->before;

    finding->stretch.is_known = true;
    finding->stretch.after = stretch->after;
    finding->stretch.before = stretch->before;
    if (region != NO_REGION)
        finding->site = trace_site(report->run->trace, region);
}

void take_idle_beside(struct loss *loss, struct site_ledger *site, double delay_ns)
{
    const double part = delay_ns > 0 ? delay_ns / site_code_ns(site) : 0;

    loss_take(loss, &site->losses[CAUSE_STARVED], part);
    if (site_runs_solo(site))
        loss_take(loss, &site->losses[CAUSE_LIMITED], part);
}

const struct stretch *take_idle_in_serial_code(struct loss *loss, struct ledger *sum,
                                               enum time_class delay)
{
    const struct stretch *worst = NULL;
    double worst_ns = 0;
    size_t position = 0;

    for (struct stretch *stretch; (stretch = id_table_next(&sum->stretches, &position));) {
        const double ns =
            MIN(stretch->delay_ns[delay], stretch->duration_ns - stretch->explained_ns);
        struct loss idle = {0};

        if (ns <= 0)
            continue;
        loss_take(&idle, &stretch->loss, ns / (stretch->duration_ns - stretch->explained_ns));
        stretch->explained_ns += ns;
        /* The gain has all the wall time already. */
        loss->lost_ns += idle.lost_ns;
        if (ns > worst_ns) {
            worst = stretch;
            worst_ns = ns;
        }
    }
    return worst;
}

void pool_loss(struct pooled_loss *pool, const struct ledger *sum, struct site_ledger *site,
               enum cause cause)
{
    if (site->losses[cause].lost_ns > pool->most_ns) {
        pool->most_ns = site->losses[cause].lost_ns;
        pool->hardest_hit = site == sum->outside ? NULL : site;
        pool->worst = site->losses[cause].worst;
    }
    loss_take(&pool->loss, &site->losses[cause], 1);
}

struct pooled_loss pool_preemption(const struct report *report, struct ledger *sum)
{
    struct pooled_loss pool = {0};

    if (sum->outside->losses[CAUSE_PREEMPTED].lost_ns > 0)
        take_idle_in_serial_code(&pool.loss, sum, CLASS_PREEMPTED);
    pool_loss(&pool, sum, sum->outside, CAUSE_PREEMPTED);
    for (size_t i = 0; i < report->sites->len; i++)
        pool_loss(&pool, sum, report_site_ledger(report, i), CAUSE_PREEMPTED);
    return pool;
}

struct finding *finding_add_pooled(struct report *report, enum cause cause,
                                   const struct pooled_loss *pool, enum remedy remedy)
{
    struct finding *finding = finding_add(report, cause, pool->hardest_hit, &pool->loss);

    if (!finding)
        return NULL;
    finding->remedy = remedy;
    finding->is_spread = true;
    if (pool->worst.lane)
        finding->worst = pool->worst;
    finding->around = (struct host_evidence){&report->host, most_preempted_thread(report)};
    return finding;
}

const struct listing *report_listing(const struct report *report, const char *path)
{
    void *listing = NULL;

    if (!g_hash_table_lookup_extended(report->listings, path, NULL, &listing)) {
        listing = directive_read_source(path, report->run->epoch_ns);
        g_hash_table_insert(report->listings, (void *)path, listing);
    }
    return listing;
}

enum clause site_clause(const struct report *report, const struct site_ledger *site,
                        const char *words)
{
    const struct site *code = site->profile.site;
    const struct listing *source = code->file ? report_listing(report, code->file) : NULL;

    if (!source || !directive_is(source, code->line, "parallel for do"))
        return CLAUSE_UNKNOWN;
    return directive_mentions(source, code->line, words) ? CLAUSE_PRESENT : CLAUSE_ABSENT;
}
