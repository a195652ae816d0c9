#include "trace/store.h"

#include <inttypes.h>

#include "trace/text.h"

enum { MOST_WARNINGS = 200 };

void trace_warn(struct trace *trace, const char *format, ...)
{
    struct trace_store *store = trace->store;
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_mutex_lock(&store->lock);
    unsigned said = g_hash_table_size(store->already_said);
    if (said <= MOST_WARNINGS && g_hash_table_add(store->already_said, g_strdup(raw)))
        g_ptr_array_add(
            store->warnings,
            text_printable(said < MOST_WARNINGS ? raw : "further warnings are left out"));
    g_mutex_unlock(&store->lock);
}

void trace_fail(GError **error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *printable = text_printable(raw);
    g_set_error_literal(error, TRACE_ERROR, 0, printable);
}

char **trace_take_warnings(struct trace *trace)
{
    struct trace_store *store = trace->store;

    g_mutex_lock(&store->lock);
    GPtrArray *taken = store->warnings;
    store->warnings = g_ptr_array_new();
    g_mutex_unlock(&store->lock);
    g_ptr_array_add(taken, NULL);
    return (char **)g_ptr_array_free(taken, FALSE);
}

int64_t process_last_block_end(const struct process *process)
{
    int64_t end = 0;

    for (unsigned i = 0; i < process->lanes->len; i++) {
        const struct lane *lane = process_lane(process, i);

        if (lane->blocks->len > 0)
            end = MAX(end, lane_block(lane, lane->blocks->len - 1)->end_ns);
    }
    return end;
}

/* Each reading thread keeps one. */
struct unpacker {
    ZSTD_DCtx *context;
    GByteArray *packed;
};

static void free_unpacker(void *data)
{
    struct unpacker *unpacker = data;

    ZSTD_freeDCtx(unpacker->context);
    g_byte_array_unref(unpacker->packed);
    g_free(unpacker);
}

static struct unpacker *own_unpacker(void)
{
    static GPrivate key = G_PRIVATE_INIT(free_unpacker);
    struct unpacker *unpacker = g_private_get(&key);

    if (!unpacker) {
        unpacker = g_new(struct unpacker, 1);
        *unpacker = (struct unpacker){ZSTD_createDCtx(), g_byte_array_new()};
        g_private_set(&key, unpacker);
    }
    return unpacker;
}

void lane_warn_malformed(const struct lane *lane, const struct block_entry *entry)
{
    trace_warn(lane->process->store->trace,
               "%s: the block of %s at byte %" PRIu64 " is damaged, or nests deeper than the "
               "limit of %d; the rest of it is skipped",
               lane->process->path, lane->name, entry->offset, MAX_NESTING);
}

bool block_entry_read_slice(const struct block_entry *entry, struct slice *slice)
{
    struct bytes payload;

    if (!entry->is_slice || !source_read_chunk(entry->source, entry->offset, entry->size,
                                               own_unpacker()->packed, &payload))
        return false;
    struct codec in = codec_reader(payload);
    return slice_read_header(&in, slice, &(struct block){0});
}

bool lane_read_block(const struct lane *lane, const struct block_entry *entry, GByteArray *buffer,
                     struct block *block)
{
    struct unpacker *unpacker = own_unpacker();
    struct bytes payload;

    if (!source_read_chunk(entry->source, entry->offset, entry->size, unpacker->packed, &payload)) {
        trace_warn(lane->process->store->trace,
                   "%s: changed or vanished since it was opened; open it again",
                   entry->source->path);
        return false;
    }
    struct codec in = codec_reader(payload);
    if (entry->is_slice ? slice_read_header(&in, &(struct slice){0}, block)
                        : block_read_header(&in, block)) {
        g_byte_array_set_size(buffer, block_buffer_bytes(block));
        if (block_read_columns(&in, block, buffer->data, unpacker->context))
            return true;
    }
    lane_warn_malformed(lane, entry);
    return false;
}
