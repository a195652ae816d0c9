/*
 * Replays one process's events in time order, keeping just enough of the runtime's state to say
 * what each thread was waiting for.
 *
 * An event costs the same however many threads there are. A team or mutex keeps running clocks of
 * how long it has been in each state; a waiting thread reads them at its own events and charges
 * the differences. The sum is exact by construction: at every moment each of the process's P
 * threads is either busy, and charges its own time (charge.c), or idle, and charged in bulk
 * (idle.c). Only barrier wait is held back, until its phase ends and can be judged (phases.c).
 */
#pragma once

#include "analysis/hot/sample_state.h"
#include "analysis/losses/ledger.h"
#include "analysis/replay/coverage.h"
#include "analysis/replay/excerpt.h"

struct replay_job {
    const struct process *process;
    const struct coverage *coverage;
    const struct excerpt *excerpt; /* NULL for all of the coverage */
    unsigned peak;
    unsigned peak_without_helpers;
    struct thread_profile *profiles; /* one per lane */
    struct delay_observer delays;
    const struct lane_calls *calls; /* likewise; NULL without transfers */
    const struct samples *samples;
    struct sample_state *sample_states; /* one per sample; they point into the ledger */
    /* Told how much more of the process's timeline is done. Returns false to cancel. */
    bool (*advance)(int64_t done_ns, void *context);
    void *context;
};

void replay_process(const struct replay_job *job, struct ledger *ledger);
/* The part of the coverage's range in which the process lived. */
struct interval replay_range(const struct process *process, const struct coverage *coverage);
