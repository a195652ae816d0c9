#include "analysis/hot/hot.h"
#include "analysis/losses/finders/finders.h"

/* A loop with fewer iterations per thread than this leaves a schedule little to even out. */
enum { ENOUGH_ITERATIONS = 4 };
/* A thread is named if it had the most work in this share of the phases. */
static const double USUAL_SHARE = 0.75;
/* Equal work takes this much longer on one CPU than another, with its caches and its neighbours. */
static const double SLIGHT_RATIO = 1.15;
/* In phases shorter than this, an imbalance that moves from thread to thread is jitter. */
enum { SHORT_PHASE_NS = 200000 };

static enum remedy remedy_for_chunks(const struct report *report, const struct site_ledger *site)
{
    const struct histogram *chunks = site->profile.chunk_iterations;

    if (site->guided_runs > 0 || site_clause(report, site, "guided") == CLAUSE_PRESENT)
        return REMEDY_DYNAMIC_FOR_GUIDED;
    return chunks && chunks->most > 1 ? REMEDY_SMALLER_CHUNKS : REMEDY_LONGEST_ITERATIONS_FIRST;
}

/* Flushing to zero is a mode of each thread, and libgomp does not hand it on. */
static bool awaits_denormals(const struct finding *finding, const struct report *report)
{
    const struct hot_line awaited = hot_tally_total(hot_tally_awaited(report->hot, finding->site));

    return (double)awaited.denormal_ns > USUAL_SHARE * (double)awaited.time_ns &&
           hot_tally_total(hot_tally_of_run(report->hot)).flushing_ns > 0;
}

static enum remedy choose_remedy(const struct finding *finding, const struct report *report,
                                 const struct site_ledger *site)
{
    const struct imbalance_evidence *evidence = &finding->imbalance;
    const double team_size = site_mean_team_size(site);

    if (awaits_denormals(finding, report))
        return REMEDY_FLUSH_DENORMALS;
    if (site->profile.site->is_teams)
        return REMEDY_DISTRIBUTE;
    if (site->runs[KIND_SECTIONS] > 0)
        return REMEDY_SPLIT_SECTION;
    if (evidence->iterations > 0 && evidence->iterations < ENOUGH_ITERATIONS * team_size)
        return REMEDY_MORE_ITERATIONS;
    if (evidence->iterations > 0 && evidence->chunks > 0 && evidence->chunks <= team_size - 1)
        return REMEDY_ENOUGH_CHUNKS;
    if (evidence->varies && site->mean_work_ns < SHORT_PHASE_NS * site->phases)
        return REMEDY_MERGE_PHASES;
    /* libomp 14 does not say which schedule it is. */
    if (site->dynamic_runs > 0 || site_spans(site, KIND_CHUNK) > site_spans(site, KIND_LOOP) ||
        site_clause(report, site, "dynamic guided") == CLAUSE_PRESENT)
        return remedy_for_chunks(report, site);
    if (evidence->ratio < SLIGHT_RATIO)
        return REMEDY_DOUBT_SLIGHT;
    if (site->runs[KIND_LOOP] > 0)
        return REMEDY_DYNAMIC;
    return process_can_see(finding->worst.lane->process, CAPABILITY_STATIC_LOOPS)
               ? REMEDY_DIVIDE_EVENLY
               : REMEDY_DYNAMIC_IF_LOOP;
}

static void explain(struct finding *finding, const struct report *report,
                    const struct site_ledger *site)
{
    struct imbalance_evidence *evidence = &finding->imbalance;

    *evidence = (struct imbalance_evidence){site->heaviest_work_ns / MAX(site->mean_work_ns, 1),
                                            site->phases};
    for (unsigned i = 0; i < site->profile.member_count; i++) {
        if (site->profile.members[i].heaviest > evidence->usual_phases) {
            evidence->usual_thread = i;
            evidence->usual_phases = site->profile.members[i].heaviest;
        }
    }
    evidence->varies = (double)evidence->usual_phases < USUAL_SHARE * site->phases;
    evidence->iterations = site_mean_iterations(site);
    evidence->chunks = (double)site_spans(site, KIND_CHUNK) / (double)MAX(site->runs[KIND_LOOP], 1);
    finding->remedy = choose_remedy(finding, report, site);
}

void find_imbalance(struct report *report, G_GNUC_UNUSED struct ledger *sum)
{
    find_at_each_site(report, CAUSE_IMBALANCE, explain);
}
