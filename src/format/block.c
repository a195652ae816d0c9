#define ZSTD_STATIC_LINKING_ONLY /* for the literal mode; libzstd exports it all the same */
#include "format/block.h"

enum { SMALLEST_WORTH_COMPRESSING = 48, STORED_SIZE_BYTES = 4 };

static void code_header(struct codec *codec, struct block *block)
{
    codec_number(codec, &block->thread, MAX_THREADS - 1);
    codec_number(codec, &block->sequence, INT64_MAX);
    codec_number(codec, &block->flags, UINT32_MAX);
    codec_time(codec, &block->start);
    codec_time(codec, &block->end);
    codec_number(codec, &block->cpu_plus_one, INT32_MAX);
    codec_time(codec, &block->clock.units);
    codec_time(codec, &block->clock.ns);
    for (int i = 0; i < COLUMN_COUNT; i++) {
        uint64_t size = block->columns[i].size;

        codec_number(codec, &size, MAX_COLUMN_BYTES);
        block->columns[i].size = size;
    }
}

/*
 * Time steps are noise: a search for repeats there finds only accidents, slowly. A very fast level
 * all but skips the search, and Huffman coding, which such levels would drop, does the work.
 */
static void tune(ZSTD_CCtx *compressor, enum column column)
{
    enum { HUFFMAN_ONLY = -1000, ENABLE = 1, HASH_BITS = 12 };
    bool is_noise = column == COLUMN_STEPS;

    ZSTD_CCtx_reset(compressor, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, is_noise ? HUFFMAN_ONLY : 1);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_literalCompressionMode, ENABLE);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_hashLog, HASH_BITS);
}

static void write_column(struct codec *out, struct bytes raw, enum column column,
                         ZSTD_CCtx *compressor)
{
    size_t size_at = codec_advance(out, STORED_SIZE_BYTES);
    size_t data_at = codec_advance(out, raw.size);
    uint64_t stored = raw.size;

    if (out->failed)
        return;
    if (compressor && raw.size >= SMALLEST_WORTH_COMPRESSING) {
        tune(compressor, column);
        size_t packed =
            ZSTD_compress2(compressor, out->out + data_at, raw.size - 1, raw.data, raw.size);
        stored = ZSTD_isError(packed) ? raw.size : packed;
    }
    if (stored == raw.size)
        memcpy(out->out + data_at, raw.data, raw.size);
    out->used = size_at;
    codec_fixed(out, &stored, STORED_SIZE_BYTES);
    codec_advance(out, stored);
}

void block_take_records(struct block *block, const struct record_writer *writer,
                        const uint8_t *long_steps, const uint8_t *args)
{
    block->columns[COLUMN_OPS] = (struct bytes){writer->ops, writer->count};
    block->columns[COLUMN_STEPS] = (struct bytes){writer->steps, writer->count};
    block->columns[COLUMN_LONG_STEPS] =
        (struct bytes){long_steps, (size_t)(writer->long_steps - long_steps)};
    block->columns[COLUMN_ARGS] = (struct bytes){args, (size_t)(writer->args - args)};
}

void block_write_payload(struct codec *out, const struct block *block, ZSTD_CCtx *compressor)
{
    struct block copy = *block;

    code_header(out, &copy);
    for (int i = 0; i < COLUMN_COUNT; i++)
        if (block->columns[i].size > 0)
            write_column(out, block->columns[i], i, compressor);
}

void block_write(struct codec *out, const struct block *block, ZSTD_CCtx *compressor)
{
    const size_t start = chunk_start(out);

    block_write_payload(out, block, compressor);
    chunk_finish(out, start, CHUNK_BLOCK);
}

bool block_read_header(struct codec *in, struct block *block)
{
    *block = (struct block){0};
    code_header(in, block);
    return !in->failed && block->start <= block->end && block_records(block) <= MAX_BLOCK_RECORDS &&
           block_records(block) == block->columns[COLUMN_STEPS].size;
}

size_t block_buffer_bytes(const struct block *block)
{
    size_t bytes = MAX_RECORD_BYTES;

    for (int i = 0; i < COLUMN_COUNT; i++)
        bytes += block->columns[i].size;
    return bytes;
}

bool block_read_columns(struct codec *in, struct block *block, uint8_t *buffer,
                        ZSTD_DCtx *decompressor)
{
    for (int i = 0; i < COLUMN_COUNT; i++) {
        size_t size = block->columns[i].size;
        uint64_t stored = 0;

        block->columns[i].data = buffer;
        if (size == 0)
            continue;
        codec_fixed(in, &stored, STORED_SIZE_BYTES);
        const uint8_t *data = in->in + codec_advance(in, stored);
        if (in->failed)
            return false;
        if (stored == size)
            memcpy(buffer, data, size);
        else if (ZSTD_decompressDCtx(decompressor, buffer, size, data, stored) != size)
            return false;
        buffer += size;
    }
    memset(buffer, 0, MAX_RECORD_BYTES);
    return true;
}

struct record_reader block_reader(const struct block *block)
{
    const struct bytes *long_steps = &block->columns[COLUMN_LONG_STEPS];
    const struct bytes *args = &block->columns[COLUMN_ARGS];
    struct record_reader reader = {
        .ops = block->columns[COLUMN_OPS].data,
        .steps = block->columns[COLUMN_STEPS].data,
        .long_steps = long_steps->data,
        .long_steps_end = long_steps->data + long_steps->size,
        .args = args->data,
        .args_end = args->data + args->size,
        .count = block_records(block),
        .time = block->start,
    };

    memcpy(reader.last, block->series, sizeof reader.last);
    return reader;
}

static void code_open_span(struct codec *codec, struct span *span)
{
    uint64_t kind = span->kind;
    uint64_t site = span->site;

    codec_number(codec, &kind, (1 << KIND_BITS) - 1);
    codec_number(codec, &site, MAX_SITES - 1);
    codec_time(codec, &span->start);
    for (int i = 0; i < SPAN_ARGUMENTS; i++)
        codec_number(codec, &span->argument[i], UINT64_MAX);
    span->kind = (uint8_t)kind;
    span->site = (uint32_t)site;
}

size_t block_encode_open(uint8_t *column, const struct span *spans, int depth)
{
    struct codec out = codec_writer(column, (size_t)depth * MAX_OPEN_SPAN_BYTES);

    for (int i = 0; i < depth; i++) {
        struct span copy = spans[i];

        /* The recorder keeps notes of its own in the arguments that a kind does not use. */
        for (int n = KINDS[copy.kind].arguments + kind_has(copy.kind, TRAIT_MUTEX);
             n < SPAN_ARGUMENTS; n++)
            copy.argument[n] = 0;
        code_open_span(&out, &copy);
    }
    return out.used;
}

static bool began_by(const struct span *span, int64_t time)
{
    if (!kind_has(span->kind, TRAIT_MUTEX) || span->mutex.acquired == NOT_ACQUIRED)
        return span->start <= time;
    return span->start <= span->mutex.acquired && span->mutex.acquired <= time;
}

bool block_decode_open(const struct block *block, struct span_stack *stack, int room)
{
    struct codec in = codec_reader(block->columns[COLUMN_OPEN]);

    stack->depth = 0;
    while (in.used < in.size) {
        struct span span = {0};

        code_open_span(&in, &span);
        if (in.failed)
            return false;
        if (!kind_is_known(span.kind))
            continue;
        if (stack->depth == room || !began_by(&span, block->start))
            return false;
        stack->spans[stack->depth++] = span;
    }
    return true;
}
