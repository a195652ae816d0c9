#include "trace/writer.h"

#include "base/order.h"
#include "format/block.h"

enum { USUAL_BLOCK_RECORDS = 1 << 15 };

/* Columns grow as they fill, since a classic log may have thousands of quiet ranks. */
struct thread_writer {
    struct block block; /* the one being filled */
    struct record_writer records;
    GByteArray *columns[COLUMN_COUNT];
    GArray *spans;
    struct span_stack open;
    uint64_t cpu_plus_one;
    bool ended;
};

struct trace_writer {
    GByteArray *file;
    GTree *threads;
    ZSTD_CCtx *compressor;
    size_t block_records;
};

static struct codec start_chunk(GByteArray *file, size_t most)
{
    const size_t used = file->len;

    g_byte_array_set_size(file, used + most);
    return codec_writer(file->data + used, most);
}

static void finish_chunk(GByteArray *file, const struct codec *out)
{
    g_assert(!out->failed);
    g_byte_array_set_size(file, file->len - out->size + out->used);
}

void metadata_append(GByteArray *chunks, const struct metadata *metadata)
{
    uint8_t buffer[MAX_METADATA_BYTES];
    struct codec out = codec_writer(buffer, sizeof buffer);

    metadata_write(&out, metadata);
    g_byte_array_append(chunks, buffer, out.used);
}

void chunk_append(GByteArray *chunks, enum chunk_type type, const GByteArray *payload)
{
    struct codec out = start_chunk(chunks, CHUNK_HEADER_BYTES + payload->len);
    const size_t start = chunk_start(&out);

    memcpy(out.out + codec_advance(&out, payload->len), payload->data, payload->len);
    chunk_finish(&out, start, type);
    finish_chunk(chunks, &out);
}

void trace_writer_append(struct trace_writer *writer, const GByteArray *chunks)
{
    g_byte_array_append(writer->file, chunks->data, chunks->len);
}

void trace_writer_describe(struct trace_writer *writer, const struct metadata *metadata)
{
    metadata_append(writer->file, metadata);
}

static void free_thread(void *data)
{
    struct thread_writer *thread = data;

    for (int i = 0; i < COLUMN_COUNT; i++)
        g_byte_array_unref(thread->columns[i]);
    g_array_unref(thread->spans);
    g_free(thread);
}

static int by_value(const void *a, const void *b, void *unused)
{
    (void)unused;
    return COMPARE(a, b);
}

struct trace_writer *trace_writer_new(const struct process_chunk *process, size_t block_records)
{
    struct trace_writer *writer = g_new(struct trace_writer, 1);

    writer->file = g_byte_array_new();
    writer->threads = g_tree_new_full(by_value, NULL, NULL, free_thread);
    writer->compressor = NULL;
    writer->block_records =
        block_records ? MIN(block_records, MAX_BLOCK_RECORDS) : USUAL_BLOCK_RECORDS;

    struct codec out = start_chunk(writer->file, FILE_HEADER_BYTES);
    file_header_write(&out);
    finish_chunk(writer->file, &out);
    trace_writer_describe(writer, &(struct metadata){CHUNK_STATUS, .status = {0}});
    trace_writer_describe(writer, &(struct metadata){CHUNK_PROCESS, .process = *process});
    return writer;
}

static struct thread_writer *thread_for(struct trace_writer *writer, unsigned number)
{
    struct thread_writer *thread = g_tree_lookup(writer->threads, GUINT_TO_POINTER(number));

    if (thread)
        return thread;
    thread = g_new0(struct thread_writer, 1);
    thread->block.thread = number;
    thread->spans = g_array_new(FALSE, FALSE, sizeof(struct span));
    for (int i = 0; i < COLUMN_COUNT; i++)
        thread->columns[i] = g_byte_array_new();
    g_tree_insert(writer->threads, GUINT_TO_POINTER(number), thread);
    return thread;
}

static void write_block(struct trace_writer *writer, struct thread_writer *thread, int64_t end)
{
    struct block *block = &thread->block;
    GByteArray *open = thread->columns[COLUMN_OPEN];

    block->end = MAX(end, thread->records.time);
    for (int i = 0; i < COLUMN_COUNT; i++)
        block->columns[i] = (struct bytes){thread->columns[i]->data, thread->columns[i]->len};
    if (!writer->compressor)
        writer->compressor = ZSTD_createCCtx();
    struct codec out = start_chunk(writer->file, block_buffer_bytes(block) + MAX_BLOCK_OVERHEAD);
    block_write(&out, block, writer->compressor);
    finish_chunk(writer->file, &out);

    block->sequence++;
    block->start = block->end;
    block->cpu_plus_one = thread->cpu_plus_one;
    thread->records = (struct record_writer){.time = block->end};
    for (int i = 0; i < COLUMN_COUNT; i++)
        g_byte_array_set_size(thread->columns[i], 0);
    g_byte_array_set_size(open, thread->open.depth * MAX_OPEN_SPAN_BYTES);
    g_byte_array_set_size(open,
                          block_encode_open(open->data, thread->open.spans, thread->open.depth));
}

static bool pair(struct thread_writer *thread, const struct record *record)
{
    struct span_stack *open = &thread->open;

    if (record->edge == EDGE_INSTANT)
        return true;
    if (record->edge == EDGE_BEGIN) {
        pairing_close(open, pairing_superseded(open, record->kind));
        if (open->depth == MAX_NESTING)
            return false;
        open->spans = (struct span *)g_array_set_size(thread->spans, open->depth + 1)->data;
        pairing_open(open, record->kind, record->time, record->site, record->argument);
        return true;
    }
    const int target = pairing_target(open, record->edge, record->kind, record_skip(record));
    if (target != NO_SPAN && record->edge == EDGE_ACQUIRED)
        open->spans[target].mutex.acquired = record->time;
    else
        pairing_close(open, target);
    return target != NO_SPAN;
}

static void append(struct thread_writer *thread, const struct record *record)
{
    uint8_t bytes[COLUMN_COUNT][MAX_RECORD_BYTES];
    struct record_writer *records = &thread->records;
    struct block piece = {0};

    records->ops = bytes[COLUMN_OPS];
    records->steps = bytes[COLUMN_STEPS];
    records->long_steps = bytes[COLUMN_LONG_STEPS];
    records->args = bytes[COLUMN_ARGS];
    records->count = 0;
    record_write(records, record);
    block_take_records(&piece, records, bytes[COLUMN_LONG_STEPS], bytes[COLUMN_ARGS]);
    for (int i = COLUMN_OPS; i < COLUMN_COUNT; i++)
        g_byte_array_append(thread->columns[i], piece.columns[i].data, piece.columns[i].size);
}

bool trace_writer_add(struct trace_writer *writer, unsigned thread_number, struct record record)
{
    struct thread_writer *thread = thread_for(writer, thread_number);

    record.time = CLAMP(record.time, thread->records.time, MAX_TIME);
    for (int i = KINDS[record.kind].arguments; record.edge != EDGE_END && i < SPAN_ARGUMENTS; i++)
        record.argument[i] = 0;
    if (thread->ended || !pair(thread, &record))
        return false;
    if (thread->block.sequence == 0 && thread->columns[COLUMN_OPS]->len == 0)
        thread->block.start = thread->records.time = record.time;
    append(thread, &record);
    if (record.kind == KIND_CPU)
        thread->cpu_plus_one = (record.argument[0] + 1) & INT32_MAX;
    if (thread->columns[COLUMN_OPS]->len == writer->block_records ||
        MAX(thread->columns[COLUMN_ARGS]->len, thread->columns[COLUMN_LONG_STEPS]->len) >
            MAX_COLUMN_BYTES - MAX_RECORD_BYTES)
        write_block(writer, thread, 0);
    return true;
}

static void end_thread(struct trace_writer *writer, struct thread_writer *thread, unsigned flags,
                       int64_t end)
{
    if (thread->ended)
        return;
    thread->block.flags = BLOCK_FINAL | flags;
    thread->ended = true;
    write_block(writer, thread, end);
}

void trace_writer_end_thread(struct trace_writer *writer, unsigned thread, int64_t time_ns)
{
    end_thread(writer, thread_for(writer, thread), BLOCK_THREAD_ENDED, time_ns);
}

static gboolean end_with_process(void *number, void *thread, void *writer)
{
    (void)number;
    end_thread(writer, thread, 0, 0);
    return FALSE;
}

GBytes *trace_writer_finish(struct trace_writer *writer, struct status_chunk status)
{
    GByteArray *file = writer->file;

    g_tree_foreach(writer->threads, end_with_process, writer);
    status.flags |= STATUS_FINISHED;
    status.window_end = status.window_end ? status.window_end : MAX_TIME;
    status.clock = (struct clock_reading){1, 1};
    status.file_size = file->len;
    struct codec out = codec_writer(file->data + FILE_HEADER_BYTES, STATUS_CHUNK_BYTES);
    metadata_write(&out, &(struct metadata){CHUNK_STATUS, .status = status});

    ZSTD_freeCCtx(writer->compressor);
    g_tree_unref(writer->threads);
    g_free(writer);
    return g_byte_array_free_to_bytes(file);
}
