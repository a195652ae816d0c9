/* Names each process's sites, and makes those that are the same place one site of the trace. */
#pragma once

#include "trace/store.h"
#include "trace/symbols/symbolizer.h"

/* Starts the trace's table with the unknown site. */
void sites_init(struct trace *trace);
void process_name_sites(struct process *process, struct symbolizer *symbolizer);
