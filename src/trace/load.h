/* Reads the index of one process from its .tlog and the live state beside it. */
#pragma once

#include "trace/store.h"

/* The chunks that open every file. */
struct heading {
    struct status_chunk status;
    struct process_chunk process;
    bool has_status;
    bool has_process;
};

/* Quick, whatever the file's size. The texts go into `texts`. */
struct heading heading_read(const struct source *source, GStringChunk *texts);

/*
 * Takes over `source`, which starts with a good file header. Times stay in clock units, and sites
 * unnamed, until `runs_assemble` and `process_name_sites`. May run on any thread.
 */
struct process *process_load(struct trace *trace, struct source *source, GError **error);
void process_free(struct process *process);
