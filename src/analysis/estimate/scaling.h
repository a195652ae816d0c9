/* Adds what the replay of an excerpt has found to its process's figures, as often as it counts. */
#pragma once

#include "analysis/losses/ledger.h"
#include "analysis/replay/excerpt.h"

/* Counts are rounded so that their sum is right, which takes what earlier ones have left over. */
struct scaling {
    struct ledger *sum;
    struct id_table remainders;
};

/* The part is spent. */
void scaling_add(struct scaling *scaling, struct ledger *part, const struct excerpt *excerpt,
                 double weight);
void scaling_add_thread(struct scaling *scaling, struct thread_profile *sum,
                        const struct thread_profile *part, double weight);
void scaling_finish(struct scaling *scaling);

void measures_scale(struct measures *measures, double factor);
/* Makes it hold so many values, in the same proportions. */
void histogram_set_count(struct histogram *histogram, uint64_t count);
