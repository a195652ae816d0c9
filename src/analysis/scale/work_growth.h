/* Sites whose work, summed over the threads, grows with their number. */
#pragma once

#include "analysis/scale/series.h"

/* Adds `inflation` and `replicated`, where the findings so far do not explain the growth. */
void work_growth_find(struct run_series *series);
