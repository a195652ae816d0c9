#include "analysis/losses/finders/finders.h"
#include "analysis/ranks/calls.h"

/* A call this short is all latency. */
enum { TINY_CALL_NS = 10000 };

static enum remedy choose_remedy(const struct report *report, const struct site_ledger *site,
                                 double mean_ns)
{
    const char *call = site->profile.site->call;

    if (call && g_str_has_prefix(call, "MPI_File_"))
        return REMEDY_LESS_FILE_ACCESS;
    if (!report->delays || 2 * site->mpi_unmatched_ns > site->mpi_own_ns)
        return REMEDY_LOOK_FOR_LATE_RANK;
    return mean_ns < TINY_CALL_NS && !site_polls(site->profile.site) ? REMEDY_COMBINE_MESSAGES
                                                                     : REMEDY_OVERLAP_COMMUNICATION;
}

static void explain(struct finding *finding, const struct report *report,
                    const struct site_ledger *site)
{
    const double calls = (double)MAX(site_spans(site, KIND_MPI), 1);

    finding->communication = (struct communication_evidence){calls, site->mpi_own_ns / calls};
    finding->remedy = choose_remedy(report, site, finding->communication.mean_ns);
}

void find_mpi(struct report *report, G_GNUC_UNUSED struct ledger *sum)
{
    for (size_t i = 0; i < report->sites->len; i++) {
        struct site_ledger *site = report_site_ledger(report, i);

        report->mpi_unmatched_ns += site->mpi_unmatched_ns;
        if (site_starts_or_ends_mpi(site->profile.site))
            site->losses[CAUSE_MPI] = (struct loss){0};
    }
    find_at_each_site(report, CAUSE_MPI, explain);
}
