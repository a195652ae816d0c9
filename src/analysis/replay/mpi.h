/* Time in MPI: of the thread that calls it, and of those that have nothing to do meanwhile. */
#pragma once

#include "analysis/ranks/calls.h"
#include "analysis/replay/state.h"

ALWAYS_INLINE bool is_in_mpi(enum activity activity)
{
    return activity == ACTIVITY_MPI || activity == ACTIVITY_MPI_WAIT;
}

/* The call is the thread's top frame. It waits for a late rank until `mpi_end_wait`, or its end. */
void mpi_begin(struct replay *replay, struct thread *thread);
void mpi_end_wait(struct replay *replay, struct thread *thread);

/* Before a thread's activity changes to or from one of those. */
void mpi_change_activity(struct replay *replay, struct thread *thread, enum activity activity);

/* Returns how much of the time the thread needed a CPU for. */
int64_t mpi_charge(struct replay *replay, struct thread *thread, int64_t elapsed);
/* Charges the idle threads, if nothing but MPI was going on. */
bool mpi_charge_idle(struct replay *replay, int64_t elapsed);
/* For a member that waited at a barrier while a single or masked was in MPI. */
void mpi_charge_team_wait(struct replay *replay, struct team *team, enum time_class which,
                          int64_t ns);
