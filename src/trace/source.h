/*
 * Where chunks come from: a file, or bytes in memory. A file is open only while it is being read,
 * so that a thousand ranks need no thousand descriptors.
 */
#pragma once

#include <glib.h>

#include "format/chunks.h"

struct source {
    char *path;
    GBytes *bytes; /* NULL for a file */
    uint64_t first_chunk;
};

struct source *source_new(const char *path, GBytes *bytes, uint64_t first_chunk);
void source_free(struct source *source);
/* For a file that may change. If it cannot be read, it stays a file. */
void source_hold_in_memory(struct source *source);

/* Reads up to `size` bytes and returns how many; -1 with errno set. */
ssize_t source_read(const struct source *source, uint64_t offset, void *buffer, size_t size);
/* Reads a chunk's payload into `buffer`. False unless it is there, intact and of this size. */
bool source_read_chunk(const struct source *source, uint64_t offset, size_t size,
                       GByteArray *buffer, struct bytes *payload);

struct chunk {
    uint64_t type;
    uint64_t offset;
    struct bytes whole; /* header and payload; valid during the visit */
    struct bytes payload;
};

struct scan {
    /* Returns false for a malformed chunk, which then counts as damage. */
    bool (*visit)(const struct chunk *chunk, void *context);
    void *context;
    bool stop; /* for the visitor to set */

    uint64_t size; /* results */
    unsigned damaged;
    uint64_t first_damage;
    bool corrupt;   /* some damage is not the zeros that an interrupted write leaves */
    bool oversized; /* some damage was a chunk beyond MAX_CHUNK_BYTES */
    bool cut;       /* the source ends inside a chunk */
};

/* Visits every intact chunk but the holes, finding the next after damage. False with errno set. */
bool source_scan(const struct source *source, struct scan *scan);
