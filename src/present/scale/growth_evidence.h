#pragma once

#include "analysis/losses/finding.h"

/* The evidence of `inflation` and `replicated`, without its last full stop. */
void explain_growth(GString *text, const struct finding *finding);
