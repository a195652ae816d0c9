/* Random records for one thread, and the events that they must read as, worked out the slow way. */
#pragma once

#include "construct.h"
#include "trace/cursor.h"

struct expected {
    int64_t time_ns;
    enum edge edge;
    struct span span;
};

enum { RANDOM_SITES = 5 };

/* Adds sites 1 to RANDOM_SITES and `count` records on thread 0, and ends every span. */
GArray *random_lane(struct construction *c, GRand *random, int count);

/* Drains a cursor, checking that it is in order and balanced. Frees it. */
GArray *read_all(struct lane_cursor *cursor);

void assert_same_event(const struct expected *actual, const struct expected *wanted);

static inline const struct expected *event_at(const GArray *events, size_t index)
{
    return &g_array_index(events, struct expected, index);
}
