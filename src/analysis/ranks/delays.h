/*
 * Blames each wait on what the late rank was doing. Both ranks' time since they were last level is
 * added up by place, and the wait is shared among the places where the late one spent more. Where
 * it was itself waiting, the blame is passed on; so waits are taken from the last to the first.
 */
#pragma once

#include "analysis/ranks/calls.h"
#include "analysis/replay/coverage.h"

struct late_rank {
    const struct process *process;
    double ns;
};

/* `ns` is the waiting that was caused. Only its proportions mean anything. */
struct rank_delay {
    enum stint_type type; /* never STINT_CALL */
    uint32_t site;
    double ns;
    double late_ns;        /* over those waits: the late rank's time here */
    double excess_ns;      /* and how much more that was than the waiting one's */
    GArray *ranks;         /* struct late_rank, most first */
    struct instance worst; /* on the late rank */
    double worst_ns;
    uint32_t worst_call; /* the site of the call that waited then */
};

struct rank_delays {
    GArray *places; /* struct rank_delay */
    double preempted_ns;
    double communicating_ns; /* the late rank was in MPI, and not waiting */
    double all_ns;
};

/* Frees the calls' stints. */
struct rank_delays *rank_delays_new(struct run_calls *calls, const struct coverage *coverage);
void rank_delays_free(struct rank_delays *delays);
