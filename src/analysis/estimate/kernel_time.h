/*
 * Kernel time and page faults in excerpts that are too short to tell them. The coarse totals around
 * an excerpt say how much there was, and the faults that all such excerpts did see say where.
 */
#pragma once

#include "analysis/losses/ledger.h"

/* Of a thread's time in the program. */
struct kernel_rates {
    bool are_known;
    double share;
    double faults_per_ns;
};

struct kernel_time *kernel_time_new(const struct trace *trace, unsigned threads);
/* In time order. Takes what the excerpt's own readings have said out of its ledger. */
void kernel_time_take(struct kernel_time *kernel, struct ledger *excerpt,
                      const struct kernel_rates *rates, double weight);
/* Books it all in the sum of the excerpts, and frees `kernel`. */
void kernel_time_finish(struct kernel_time *kernel, struct ledger *sum);
