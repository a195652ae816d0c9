/* What a thread was doing for OpenMP when its stack was sampled. The replay finds that out. */
#pragma once

#include "analysis/losses/ledger.h"
#include "trace/samples/samples.h"

struct sample_state {
    bool is_known; /* false without a timeline; work, sites and stretch are then estimated */
    bool is_work;
    bool is_primary; /* of the outermost region that the thread is in */
    bool is_serial;
    bool is_awaited; /* by another of its team, at a barrier */
    uint32_t after;  /* the regions around the serial stretch, as in `struct stretch` */
    uint32_t before;
    double stands_for_more;          /* so many like it have no timeline */
    const struct site *region;       /* that outermost one, or NULL */
    const struct site *before_call;  /* to MPI, if that ends its serial code */
    const struct site_ledger *site;  /* that the work is charged to */
    const struct site_ledger *phase; /* that its phase is named after; may be NULL */
    struct sample_state *next_in_phase;
    uint32_t code_site;   /* the index of `site`; NO_REGION outside all constructs */
    uint32_t served_site; /* likewise, of the construct that the runtime would be busy with */
};
