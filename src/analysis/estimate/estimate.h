/*
 * The ledger of a process that has no timeline for some of the time covered.
 *
 * Excerpts of the timeline are replayed one by one. Each counts once for itself, and with a further
 * weight for time that has no timeline. The weights are calibrated, so that the excerpts add up to
 * the exact totals of each site: an excerpt stands for the lost time that was like it.
 */
#pragma once

#include "analysis/replay/replay.h"

/*
 * In place of `replay_process`, which it calls if nothing is missing. False if the time outside the
 * window is too unlike it for the totals to say where it went.
 */
bool estimate_process(const struct replay_job *job, struct ledger *ledger);
