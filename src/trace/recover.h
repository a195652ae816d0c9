/* Reads the live state beside a trace, whether its process has died or still runs. */
#pragma once

#include "trace/liveness.h"
#include "trace/source.h"

struct recovery {
    GBytes *chunks; /* all that the live state adds to the trace */
    struct status_chunk status;
    uint32_t first_segment;
    uint32_t segment_end;
    unsigned unreadable_threads;
    enum liveness liveness;
};

/*
 * False if there is no live state for this process. Call it before scanning the trace: a running
 * process moves things from the one to the other, never back.
 */
bool recover(const char *trace_path, const struct process_chunk *process,
             struct recovery *recovery);
/* Removes it, if it is that of this process. */
void recover_discard(const char *trace_path, const struct process_chunk *process);
