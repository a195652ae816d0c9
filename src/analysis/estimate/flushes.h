/*
 * The recorder pauses for a block's end wherever the thread happens to be. The few excerpts that
 * meet such a pause stand for all pauses, which must not all go to the sites that they met.
 */
#pragma once

#include "analysis/losses/ledger.h"

/* The tracer's time that the excerpts stand for beyond their own, by site. */
struct flushes {
    double *with_ns; /* of those that have a pause */
    double *without_ns;
    int lead; /* how many more have none */
};

void flushes_init(struct flushes *flushes, const struct trace *trace);
void flushes_add(struct flushes *flushes, const struct ledger *excerpt, bool has_pause,
                 double weight);
/* Shares that time out as the excerpts without a pause do, and clears `flushes`. */
void flushes_finish(struct flushes *flushes, struct ledger *sum);
