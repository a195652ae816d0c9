/* Finds the site of a stack sample that no timeline places, by the lines on its stack. */
#pragma once

#include "analysis/hot/sample_state.h"

/* Sets the site, or the serial stretch, of those whose state is not known. */
void sample_sites_guess(const struct samples *samples, struct sample_state *states,
                        const struct ledger *ledger);
