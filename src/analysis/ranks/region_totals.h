/* For traces without matched calls: how long each rank spent in each parallel region. */
#pragma once

#include "analysis/losses/ledger.h"

struct region_totals {
    unsigned ranks;
    double *sum_ns; /* by site, as is the next */
    double *heaviest_ns;
    double heaviest_total_ns;
    const struct process *heaviest; /* the rank with the most time in all regions together */
};

/* Starts from all 0. */
void region_totals_add(struct region_totals *totals, const struct ledger *rank,
                       const struct process *process);
void region_totals_clear(struct region_totals *totals);
