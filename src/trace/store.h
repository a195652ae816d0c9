/* What the files of src/trace/ share among themselves. */
#pragma once

#include "format/slices.h"
#include "trace/source.h"
#include "trace/trace.h"

struct trace_store {
    GMutex lock; /* guards the two below */
    GPtrArray *warnings;
    GHashTable *already_said;
    GStringChunk *texts;
    GHashTable *sites; /* a set of struct site */
    GHashTable *lines; /* likewise: the last site of each source line */
    struct namer *namer;
};

/* A site as its process describes it. */
struct stored_site {
    struct site_chunk chunk;
    struct symbol_chunk symbol;
    bool is_parent;
    bool has_symbol;
    bool symbol_is_new; /* looked up just now, rather than read from the file */
};

struct chunk_place {
    enum chunk_type type;
    const struct source *source;
    uint64_t offset;
    size_t size;
};

struct process_store {
    struct trace *trace;
    GStringChunk *texts;
    GPtrArray *sources; /* the file first; then any segments, and what live state held */
    struct process_chunk chunk;
    struct status_chunk status; /* with live state and the blocks' clock readings taken in */
    const char *build;          /* this and the next two are checksums, or NULL */
    const char *final_build;
    const char *launch_scripts;
    bool has_live;
    bool states_capabilities;
    bool named_alone;      /* the user asked for this file, not for its run */
    GHashTable *modules;   /* number -> struct module_chunk */
    GHashTable *sites;     /* number -> struct stored_site */
    GArray *site_indices;  /* uint32_t: the index in the trace, by number */
    GArray *sample_chunks; /* struct chunk_place */
    uint64_t scale;        /* nanoseconds per clock unit, times 2^32 */
    int64_t zero_ns;       /* where the clock's zero falls in the run */
};

__attribute__((format(printf, 2, 3))) void trace_warn(struct trace *trace, const char *format, ...);
__attribute__((format(printf, 2, 3))) void trace_fail(GError **error, const char *format, ...);

static inline int64_t store_duration_ns(const struct process_store *store, uint64_t units)
{
    unsigned __int128 ns = (unsigned __int128)units * store->scale >> 32;

    return ns < MAX_TIME ? (int64_t)ns : MAX_TIME;
}

static inline int64_t store_time_ns(const struct process_store *store, int64_t units)
{
    return store->zero_ns + store_duration_ns(store, (uint64_t)units);
}

static inline uint32_t store_site(const struct process_store *store, uint32_t number)
{
    return number < store->site_indices->len ? g_array_index(store->site_indices, uint32_t, number)
                                             : 0;
}

/* Converts a span from its file's units and site numbers. */
static inline void store_convert_span(const struct process_store *store, struct span *span)
{
    span->start = store_time_ns(store, span->start);
    span->site = store_site(store, span->site);
    if (kind_has(span->kind, TRAIT_MUTEX) && span->mutex.acquired != NOT_ACQUIRED)
        span->mutex.acquired = store_time_ns(store, span->mutex.acquired);
}

static inline struct block_entry *lane_block(const struct lane *lane, size_t index)
{
    return &g_array_index(lane->blocks, struct block_entry, index);
}

/* In clock units, and so only before the process has been placed in its run. */
int64_t process_last_block_end(const struct process *process);

/* Decompresses into `buffer`. Warns, and returns false, if that cannot be done. */
bool lane_read_block(const struct lane *lane, const struct block_entry *entry, GByteArray *buffer,
                     struct block *block);
/* False if the entry is no slice, or cannot be read. */
bool block_entry_read_slice(const struct block_entry *entry, struct slice *slice);
void lane_warn_malformed(const struct lane *lane, const struct block_entry *entry);
