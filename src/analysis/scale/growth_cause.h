/* Why the work of a site has grown with the threads, as far as the traces and the source show. */
#pragma once

#include "analysis/losses/figures.h"
#include "analysis/losses/ledger.h"

struct site_at_step {
    const struct report *report;
    const struct site_ledger *site; /* NULL for the code outside all constructs */
};

/* Sets the cause, the remedy and the line of a finding that has its figures. */
void growth_explain(struct finding *finding, struct site_at_step first, struct site_at_step last);
