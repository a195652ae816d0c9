/* A way in which events arrive. Each lives in a folder of sources/, and starts itself. */
#pragma once

#include <stdatomic.h>

#include "format/capabilities.h"
#include "guest/modules.h"

struct thread;

struct source {
    const char *name;
    unsigned sees;            /* capabilities that the trace gains by it */
    unsigned misses;          /* and those that it lacks from then on, whatever else runs */
    void (*end_thread)(void); /* on a thread that has recorded, as it exits; may be NULL */
    void (*begin_thread)(const struct thread *thread); /* likewise, as it gets its lane; locked */

    atomic_bool has_started;
    struct source *next;
};

/*
 * Creates the trace if need be, and states the source in it, once. `runtime` is the OpenMP library
 * behind it, or NULL. False if nothing can be recorded.
 */
bool source_start(struct source *source, struct module *runtime);

/* At load, for a source that goes along with the others and is no reason to create a trace. */
void source_enlist(struct source *source);
/* The only such source, in sources/sampling/. It keeps `run_id`. */
void sampling_load(const char *run_id, uint64_t room_bytes);
/* At load too: sources/mpi/ must stand before the first call. */
void mpi_load(void);

/* For a trace that has just been created: a forked child's has the sources of its parent. */
void sources_describe(void);
void sources_begin_thread(const struct thread *thread);
void sources_end_thread(void);
