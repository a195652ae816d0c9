/* Shares each dropped stretch out between the two kept ones beside it. */
#pragma once

#include "analysis/replay/coverage.h"

/* By kept stretch: how many times its length of covered, dropped time it stands for. g_free it. */
double *neighbours_weights_new(const struct process *process, const struct coverage *coverage);
