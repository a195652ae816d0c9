/* Finds what a thread was doing at a stack sample that no timeline places. */
#pragma once

#include "analysis/estimate/site_mix.h"
#include "analysis/replay/replay.h"

/* For those whose state is not known: whether they met work, and at which site or serial stretch.
 */
void sample_sites_guess(const struct replay_job *job, const struct ledger *ledger,
                        struct site_mix *mix);
