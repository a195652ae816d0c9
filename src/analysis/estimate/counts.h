/* Puts right, site by site, the counts of a ledger that was scaled up from excerpts. */
#pragma once

#include "analysis/estimate/survey.h"
#include "analysis/losses/ledger.h"

/* For a whole process: takes them from its totals. */
void counts_take_from_totals(struct ledger *ledger, const struct survey *survey);
/* For part of one: a run that several excerpts cut through must still count once. */
void counts_take_from_ends(struct ledger *ledger, unsigned threads);
