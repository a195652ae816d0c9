/* Decodes and merges a process's events in batches: on a second thread, if a core is free. */
#pragma once

#include "trace/merge.h"

/* An event that needs no cursor. Its time is `span.end`. */
struct queued_event {
    struct span span;
    uint32_t lane;
    uint8_t edge;
};

enum { BATCH_EVENTS = 4096 };

struct batch {
    size_t count;
    struct queued_event events[BATCH_EVENTS];
};

struct read_ahead;

/* The range is as for `merge_process`. Each lane's events start with the CPU it is on, if known. */
struct read_ahead *read_ahead_new(const struct process *process, int64_t from_ns, int64_t to_ns);
/* Valid until the next call; NULL at the end. */
const struct batch *read_ahead_next(struct read_ahead *reader);
void read_ahead_free(struct read_ahead *reader);
