/* Turns a run's losses into ranked findings. */
#pragma once

#include "analysis/losses/figures.h"
#include "analysis/losses/ledger.h"

/* Needs the report's partition, sites and threads. */
void findings_make(struct report *report, struct ledger *sum);
/* Orders struct finding, largest gain first. */
int findings_by_gain(const void *a, const void *b);
