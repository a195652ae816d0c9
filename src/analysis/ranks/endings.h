/* Which MPI call each rank of a hung or dead job was in, and for whom it was waiting. */
#pragma once

#include "trace/totals.h"

/* One for each thread in a call; and for a process without any, one whose call is of no kind. */
struct rank_ending {
    const struct process *process;
    const struct lane *lane;
    struct span call;
    bool polls;     /* it was between two polls that found nothing, or in one */
    GArray *absent; /* int: the traced ranks that had not begun its collective; NULL without one */
};

/* struct rank_ending, by process; empty unless one was cut short. `totals` is from `run_totals`. */
GArray *rank_endings(const struct run *run, const GPtrArray *totals);
