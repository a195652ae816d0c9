/* What `omptlog info` knows of one process, and its two ways of saying it. */
#pragma once

#include "present/json_values.h"
#include "trace/totals.h"

struct kind_total {
    uint64_t count;
    int64_t total_ns;
};

struct thread_overview {
    const struct lane *lane;
    const struct lane_totals *totals;
    struct kind_total kinds[KIND_COUNT];
};

struct overview {
    const struct process *process;
    uint64_t records;
    uint64_t regions;
    struct thread_overview *threads; /* one for each lane */
    GArray *sites;       /* struct site_total, of listed kinds over all threads; most time first */
    GHashTable *holders; /* mutex to struct holder, at the end */
};

struct holder {
    const struct lane *lane;
    const struct span *span;
};

/* `totals` has an entry for each of the process's lanes, and must outlive the overview. */
void overview_init(struct overview *overview, const struct process *process,
                   struct lane_totals *const *totals);
void overview_clear(struct overview *overview);

/* Who held the mutex that an open span was waiting for; NULL if nobody did. */
const struct holder *overview_holder(const struct overview *overview, const struct span *waiting);

/* Without `everything`, only the longest sites and no table per thread. */
void overview_print(const struct overview *overview, bool everything);
json_object *overview_json(const struct overview *overview);
