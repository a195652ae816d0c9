/* Groups loaded processes into runs, and puts each run on one time axis. */
#pragma once

#include "trace/store.h"

/* Sets `trace->runs`, which takes over the processes. */
void runs_assemble(struct trace *trace, GPtrArray *processes, bool as_one);
void run_warn_of_missing_ranks(const struct run *run);
