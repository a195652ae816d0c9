/* A block: consecutive records of one thread and the spans open before them. It decodes alone. */
#pragma once

#include <zstd.h>

#include "format/chunks.h"
#include "format/pairing.h"
#include "format/records.h"

enum block_flag {
    BLOCK_COUNTED = 1 << 0,      /* its records are in the thread's totals chunk as well */
    BLOCK_FINAL = 1 << 1,        /* the thread's last */
    BLOCK_THREAD_ENDED = 1 << 2, /* the thread ended at `end`, rather than with its process */
};

enum {
    MAX_OPEN_SPAN_BYTES = 48,
    MAX_OPEN_BYTES = MAX_NESTING * MAX_OPEN_SPAN_BYTES,
    MAX_BLOCK_OVERHEAD = 256, /* beyond the bytes of its columns */
};

struct block {
    uint64_t thread;
    uint64_t sequence; /* counts the thread's blocks, stored or not */
    uint64_t flags;
    int64_t start; /* the first step counts from here: the end of the block before */
    int64_t end;
    uint64_t cpu_plus_one; /* at the start; 0 when unknown */
    struct clock_reading clock;
    struct bytes columns[COLUMN_COUNT];
    uint64_t series[SERIES_COUNT]; /* their last values at the start: 0, but in a slice */
};

static inline size_t block_records(const struct block *block)
{
    return block->columns[COLUMN_OPS].size;
}

/* Points the record columns at what a writer has made since it stood at the given two places. */
void block_take_records(struct block *block, const struct record_writer *writer,
                        const uint8_t *long_steps, const uint8_t *args);

/* Writes the whole chunk. With no `compressor`, the columns are stored as they are. */
void block_write(struct codec *out, const struct block *block, ZSTD_CCtx *compressor);
void block_write_payload(struct codec *out, const struct block *block, ZSTD_CCtx *compressor);

/* Reads the fields and the columns' sizes; the codec is left at the columns. */
bool block_read_header(struct codec *in, struct block *block);
size_t block_buffer_bytes(const struct block *block);
/* Decompresses into a buffer of `block_buffer_bytes`, and points the columns at it. */
bool block_read_columns(struct codec *in, struct block *block, uint8_t *buffer,
                        ZSTD_DCtx *decompressor);

struct record_reader block_reader(const struct block *block);

/* Encodes COLUMN_OPEN into MAX_OPEN_SPAN_BYTES per span, and returns its size. */
size_t block_encode_open(uint8_t *column, const struct span *spans, int depth);
/* Replaces the stack's contents. False if the column is malformed or has over `room` spans. */
bool block_decode_open(const struct block *block, struct span_stack *stack, int room);
