/*
 * Finds what each call waited for. One rule serves messages and collectives alike: of the calls
 * that other ranks make for the same transfers, it is the last to start before this one ends.
 */
#pragma once

#include "analysis/ranks/calls.h"

/* How far after a call's end the clocks may put a start that it cannot have ended without. */
enum { CLOCK_ERROR_NS = 1000000 };

/* Sets `ready_ns`, `late` and CALL_UNMATCHED, and frees the transfers. */
void calls_match(struct run_calls *calls);

/*
 * Where a truncated timeline lacks the other end, a call is taken to have waited for all but the
 * time that matched calls at its site need. Nobody is blamed, unless a rank was seen to be that
 * late.
 */
void calls_estimate_unmatched(const struct run_calls *calls);
