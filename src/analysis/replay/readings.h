/* Divides a reading of the sched stats where the time that is replayed cuts through it. */
#pragma once

#include "analysis/replay/excerpt.h"
#include "format/span.h"
#include "trace/samples/samples.h"

struct reading_start {
    int64_t read_at_ns; /* the previous reading */
    int64_t last_record_ns;
};

struct partial_reading reading_within(const struct span *stats, struct reading_start start,
                                      struct interval within);

/* Of the lane's first reading from `end_ns` on, the part before that. `start` may be too late. */
struct partial_reading reading_across(const struct lane *lane, struct reading_start start,
                                      int64_t end_ns);

/* For a thread that was killed, or hangs, before its next reading. Known if samples saw it sleep.
 */
struct partial_reading reading_from_samples(const struct samples *samples, const struct lane *lane,
                                            struct interval within);
