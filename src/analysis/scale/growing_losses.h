/* The findings of a series: what costs more at its last step than at its first. */
#pragma once

#include "analysis/scale/series.h"

void growing_losses_find(struct run_series *series);
