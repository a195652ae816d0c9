/* One sample of a comparison: a run, or all the runs of one `omptlog run`, such as a script's jobs.
 */
#pragma once

#include "trace/trace.h"

struct trial {
    struct run whole; /* first, so that it leads back to its trial; has no timeline to replay */
    GPtrArray *runs;
};

/* Oldest first. */
GPtrArray *trials_find(const struct trace *trace);
/* A list of one. */
GPtrArray *trials_of_run(struct run *run);
