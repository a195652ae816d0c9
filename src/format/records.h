/*
 * Records in columns. Like values lie side by side, which is what lets zstd shrink a record to a
 * fraction of a byte: an operation byte, the first byte of the time step, the rest of the longer
 * steps, and the arguments.
 */
#pragma once

#include <stddef.h>

#include "format/bounds.h"
#include "format/span.h"
#include "format/varint.h"

enum column { COLUMN_OPEN, COLUMN_OPS, COLUMN_STEPS, COLUMN_LONG_STEPS, COLUMN_ARGS, COLUMN_COUNT };

enum {
    SHORT_STEP_BITS = 7,
    LONG_STEP = 1 << SHORT_STEP_BITS,
    MAX_RECORD_BYTES = (1 + SPAN_ARGUMENTS) * MAX_VARINT_BYTES, /* in any one column */
};

/* An end has one argument at most: a task's status, or how many of a floating kind to skip. */
struct record {
    int64_t time;
    uint64_t argument[SPAN_ARGUMENTS];
    uint32_t site;
    uint8_t kind;
    uint8_t edge;
};

struct record_writer {
    uint8_t *ops;
    uint8_t *steps;
    uint8_t *long_steps; /* this and `args` advance; the two above are indexed by `count` */
    uint8_t *args;
    size_t count;
    int64_t time;
    uint64_t last[SERIES_COUNT];
};

struct record_reader {
    const uint8_t *ops;
    const uint8_t *steps;
    const uint8_t *long_steps;
    const uint8_t *args;
    const uint8_t *long_steps_end; /* MAX_RECORD_BYTES must be readable beyond both ends */
    const uint8_t *args_end;
    size_t next;
    size_t count;
    bool is_nonsense;
    int64_t time;
    uint64_t last[SERIES_COUNT];
};

ALWAYS_INLINE bool end_has_argument(enum kind kind)
{
    return kind == KIND_TASK || kind_has(kind, TRAIT_FLOATS);
}

ALWAYS_INLINE uint64_t record_skip(const struct record *end)
{
    return kind_has(end->kind, TRAIT_FLOATS) ? end->argument[0] : 0;
}

/* Chunks mostly begin where the thread's last one ended. */
ALWAYS_INLINE uint64_t series_expects(enum kind kind, const uint64_t argument[SPAN_ARGUMENTS])
{
    return kind == KIND_CHUNK ? argument[0] + argument[1] : argument[0];
}

#define OPERATION(edge, kind) ((edge) << KIND_BITS | (kind))

/* A record of a later kind begins with this count, by which earlier readers pass over it. */
ALWAYS_INLINE unsigned record_numbers(enum edge edge, enum kind kind)
{
    if (edge == EDGE_BEGIN || edge == EDGE_INSTANT)
        return kind_has(kind, TRAIT_SITE) + KINDS[kind].arguments;
    return edge == EDGE_END && end_has_argument(kind);
}

ALWAYS_INLINE bool kind_is_later(enum kind kind)
{
    return KIND_COUNT - 1 > LAST_ORIGINAL_KIND && (int)kind > LAST_ORIGINAL_KIND;
}

ALWAYS_INLINE void record_write_arguments(struct record_writer *writer, const struct record *record)
{
    const enum kind kind = record->kind;
    const struct kind_info *info = &KINDS[kind];
    uint8_t *args = writer->args;

    if (kind_is_later(kind))
        writer->args = args = varint_put(args, record_numbers(record->edge, kind));
    if (record->edge == EDGE_END && end_has_argument(kind))
        writer->args = varint_put(args, record->argument[0]);
    if (record->edge == EDGE_END || record->edge == EDGE_ACQUIRED)
        return;

    uint64_t first = record->argument[0];
    if (info->series != SERIES_NONE) {
        first = zigzag(first - writer->last[info->series]);
        writer->last[info->series] = series_expects(kind, record->argument);
    }
    if (info->traits & TRAIT_SITE)
        args = varint_put(args, record->site);
    if (info->arguments > 0)
        args = varint_put(args, first);
    if (info->arguments > 1)
        args = varint_put(args, record->argument[1]);
    if (info->arguments > 2)
        args = varint_put(args, record->argument[2]);
    writer->args = args;
}

/* Returns the step's first byte, for the caller to store. */
ALWAYS_INLINE uint8_t record_write_step(struct record_writer *writer, uint64_t step)
{
    if (LIKELY(step < LONG_STEP))
        return (uint8_t)step;
    writer->long_steps = varint_put(writer->long_steps, step >> SHORT_STEP_BITS);
    return (uint8_t)(step | LONG_STEP);
}

/* The record must not be earlier than the one before it. */
ALWAYS_INLINE void record_write(struct record_writer *writer, const struct record *record)
{
    const uint64_t step = (uint64_t)(record->time - writer->time);
    const size_t index = writer->count++;

    writer->time = record->time;
    writer->ops[index] = (uint8_t)OPERATION(record->edge, record->kind);
    writer->steps[index] = record_write_step(writer, step);
    record_write_arguments(writer, record);
}

/*
 * Reads the next operation and its time. `record_read_arguments` must follow, or for an operation
 * of no known kind `record_skip_arguments`. A step that is nonsense gives one of those.
 */
ALWAYS_INLINE unsigned record_read_operation(struct record_reader *reader)
{
    const size_t index = reader->next++;
    const uint64_t step = reader->steps[index];

    if (LIKELY(step < LONG_STEP)) {
        reader->time += (int64_t)step;
        return reader->ops[index];
    }
    const uint64_t rest = varint_get(&reader->long_steps);
    reader->time += (int64_t)(((step - LONG_STEP) | rest << SHORT_STEP_BITS) & (2 * MAX_TIME - 1));
    reader->is_nonsense = reader->long_steps > reader->long_steps_end || reader->time > MAX_TIME;
    return UNLIKELY(reader->is_nonsense) ? KIND_NONE : reader->ops[index];
}

/*
 * This and `record_skip_arguments` return false if the record is nonsense. Reading must stop
 * there.
 */
ALWAYS_INLINE bool record_read_arguments(struct record_reader *reader, enum edge edge,
                                         enum kind kind, struct record *record)
{
    const struct kind_info *info = &KINDS[kind];

    /* One by one, or gcc clears the whole in memory, even where it lives in registers. */
    record->time = reader->time;
    record->argument[0] = record->argument[1] = record->argument[2] = 0;
    record->site = 0;
    record->kind = kind;
    record->edge = edge;
    if (kind_is_later(kind) && (varint_get(&reader->args) != record_numbers(edge, kind) ||
                                reader->args > reader->args_end)) {
        reader->is_nonsense = true;
        return false;
    }
    if (edge == EDGE_ACQUIRED || (edge == EDGE_END && !end_has_argument(kind)))
        return true;
    if (edge == EDGE_END) {
        record->argument[0] = varint_get(&reader->args);
        return LIKELY(reader->args <= reader->args_end);
    }
    if (info->traits & TRAIT_SITE)
        record->site = (uint32_t)varint_get(&reader->args) & (MAX_SITES - 1);
    if (info->arguments > 0)
        record->argument[0] = varint_get(&reader->args);
    if (info->arguments > 1)
        record->argument[1] = varint_get(&reader->args);
    if (info->arguments > 2)
        record->argument[2] = varint_get(&reader->args);
    if (info->series != SERIES_NONE) {
        record->argument[0] = unzigzag(record->argument[0]) + reader->last[info->series];
        reader->last[info->series] = series_expects(kind, record->argument);
    }
    return LIKELY(reader->args <= reader->args_end);
}

ALWAYS_INLINE bool record_reader_overran(const struct record_reader *reader)
{
    return reader->is_nonsense || reader->args > reader->args_end;
}

/* Kinds from later versions say how many arguments they have, so that we can pass over them. */
ALWAYS_INLINE bool record_skip_arguments(struct record_reader *reader)
{
    for (uint64_t n = varint_get(&reader->args); n > 0 && reader->args <= reader->args_end; n--)
        varint_get(&reader->args);
    return !record_reader_overran(reader);
}

/* Expands CASE(edge, kind) for every operation of a kind, to switch on the operation byte. */
#define FOR_EACH_EDGE(CASE, kind)                                                                  \
    CASE(EDGE_BEGIN, kind) CASE(EDGE_END, kind) CASE(EDGE_INSTANT, kind) CASE(EDGE_ACQUIRED, kind)

/* Reads one record of a known kind. False at the end, or when `record_reader_overran`. */
bool record_read(struct record_reader *reader, struct record *record);
/* Likewise for up to `most`, which is quicker. Returns how many. */
size_t records_read(struct record_reader *reader, struct record *records, size_t most);
