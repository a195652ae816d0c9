/*
 * Tests and probes that find nothing. Those that follow each other closely are one run, which is
 * written after the fact, as a few spans end to end. One that is brief and alone is left out.
 */
#pragma once

#include "sources/mpi/call.h"

void polls_enter(struct mpi_call *call);
/* The poll has found something. Its span takes in what is unwritten of its run. */
void polls_begin_span(struct mpi_call *call);
void polls_leave_empty(struct mpi_call *call);
void polls_write_rest(struct thread *thread);

/* Before any other call. */
ALWAYS_INLINE void polls_end_run(struct thread *thread)
{
    if (UNLIKELY(thread->mpi.polls.end))
        polls_write_rest(thread);
}
