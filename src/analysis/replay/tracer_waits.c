#include "analysis/replay/tracer_waits.h"

/* The workers that idle beside an MPI call do so for its records too. */
static double idle_beside_calls_ns(const struct site_ledger *site)
{
    const int64_t *time_ns = site->profile.time_ns;
    const double tracer_ns = (double)time_ns[CLASS_TRACER];

    if (site->mpi_own_ns <= 0)
        return 0;
    return ((double)time_ns[CLASS_MPI] - site->mpi_own_ns) * tracer_ns /
           (site->mpi_own_ns + tracer_ns);
}

void tracer_waits_move(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->trace->sites->len; i++) {
        struct site_ledger *site = ledger->sites[i];

        if (!site)
            continue;
        ledger_move_to_tracer(ledger, site, CLASS_MPI, idle_beside_calls_ns(site));
        ledger_move_to_tracer(ledger, site, CLASS_RUNTIME, site->held_by_records_ns);
    }
}
