/*
 * Aligns the clocks of a run's ranks by their meetings: collectives that nobody can leave before
 * all have entered. That bounds the offset between two clocks, and the exits, which are nearly
 * simultaneous, estimate it. Processes of one host keep their common clock unless it is out of
 * bounds.
 */
#pragma once

#include "trace/trace.h"

/*
 * Before the processes are placed, with their starts counted on the wall clock, and in the order of
 * their ranks. Moves `start_ns`, scales their clocks, and sets `run->unaligned`.
 */
void clocks_align(struct run *run);
