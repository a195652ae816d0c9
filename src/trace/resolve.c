#include "trace/resolve.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/live.h"
#include "trace/recover.h"
#include "trace/samples/code_chunks.h"
#include "trace/store.h"
#include "trace/writer.h"

struct output {
    int fd;
    uint64_t size;
    int failure; /* an errno */
    const struct stored_samples *samples;
};

static void write_at(struct output *out, uint64_t offset, const uint8_t *data, size_t size)
{
    while (size > 0 && !out->failure) {
        ssize_t written = pwrite(out->fd, data, size, (off_t)offset);

        if (written < 0) {
            out->failure = errno;
            return;
        }
        data += written;
        offset += written;
        size -= written;
    }
}

static void append(struct output *out, const uint8_t *data, size_t size)
{
    write_at(out, out->size, data, size);
    out->size += size;
}

static bool append_if_room(struct output *out, const struct process *process,
                           const GByteArray *chunks)
{
    if (process->max_size > 0 && chunks->len > 0 && out->size + chunks->len > process->max_size)
        return false;
    append(out, chunks->data, chunks->len);
    return true;
}

/* The recorder has left room for the samples. */
static void append_samples(struct output *out, const struct process *process)
{
    g_autoptr(GByteArray) lines = g_byte_array_new();

    append(out, out->samples->loose_chunks->data, out->samples->loose_chunks->len);
    code_chunks_append_new(lines, out->samples);
    if (!append_if_room(out, process, lines))
        trace_warn(process->store->trace,
                   "%s: no room for the lines of its stack samples within its size limit; keep "
                   "the binaries to read them",
                   process->path);
}

/* The testimony's facts and the new symbols, as far as the user's size limit allows. */
static void append_news(struct output *out, const struct process *process,
                        const struct testimony *testimony)
{
    g_autoptr(GByteArray) chunks = g_byte_array_new();
    const struct process_store *store = process->store;

    for (unsigned number = 1; number < store->site_indices->len; number++) {
        const struct stored_site *site =
            g_hash_table_lookup(store->sites, GUINT_TO_POINTER(number));

        if (site && site->symbol_is_new)
            metadata_append(chunks, &(struct metadata){CHUNK_SYMBOL, .symbol = site->symbol});
    }
    if (testimony->facts)
        append_if_room(out, process, testimony->facts);
    if (!append_if_room(out, process, chunks))
        trace_warn(store->trace,
                   "%s: no room for the symbols within its size limit; keep the "
                   "binaries to read it",
                   process->path);
    append_samples(out, process);
}

static void write_status(struct output *out, struct status_chunk status)
{
    g_autoptr(GByteArray) chunk = g_byte_array_new();

    status.file_size = out->size;
    status.window_end = status_stored_window_end(status.flags, status.window_end);
    metadata_append(chunk, &(struct metadata){CHUNK_STATUS, .status = status});
    write_at(out, FILE_HEADER_BYTES, chunk->data, chunk->len);
}

/* Appending leaves every byte in place, and is undone by cutting the file back. */
static int store_news(const struct process *process, const struct testimony *testimony,
                      const struct stored_samples *samples)
{
    struct output out = {open(process->path, O_WRONLY | O_CLOEXEC), .samples = samples};
    struct stat file;

    if (out.fd < 0)
        return errno;
    if (fstat(out.fd, &file) != 0) {
        out.failure = errno;
    } else {
        out.size = (uint64_t)file.st_size;
        append_news(&out, process, testimony);
        /* A file that was cut short must go on saying so. */
        if (!process->damaged)
            write_status(&out, process->store->status);
        if (out.failure && ftruncate(out.fd, file.st_size) != 0)
            out.failure = errno;
    }
    return close(out.fd) == 0 ? out.failure : errno;
}

static bool copy_chunk(const struct chunk *chunk, void *out)
{
    if (chunk->type != CHUNK_STATUS)
        append(out, chunk->whole.data, chunk->whole.size);
    return true;
}

static struct status_chunk final_status(const struct process *process, int64_t death_epoch_ns)
{
    const struct process_store *store = process->store;
    struct status_chunk status = store->status;
    const int64_t lived_ns = MIN(death_epoch_ns - (int64_t)store->chunk.epoch_ns, MAX_TIME);

    if (lived_ns > 0 && process->abrupt) {
        unsigned __int128 units = ((unsigned __int128)lived_ns << 32) / store->scale;

        status.end = MAX(status.end, (int64_t)MIN(units, MAX_TIME));
    }
    status.flags |=
        STATUS_FINISHED | (process->abrupt || process->out_of_sight ? STATUS_ABRUPT : 0);
    return status;
}

static void write_merged(struct output *out, const struct process *process,
                         const struct testimony *testimony)
{
    const GPtrArray *sources = process->store->sources;
    uint8_t header[FILE_HEADER_BYTES];

    if (source_read(sources->pdata[0], 0, header, sizeof header) != sizeof header)
        out->failure = EIO;
    append(out, header, sizeof header);
    out->size += STATUS_CHUNK_BYTES;
    for (unsigned i = 0; i < sources->len; i++)
        if (!source_scan(sources->pdata[i], &(struct scan){copy_chunk, out}) && errno != ENOENT)
            out->failure = errno;
    append_news(out, process, testimony);
    write_status(out, final_status(process, testimony->death_epoch_ns));
    if (!out->failure && fsync(out->fd) != 0)
        out->failure = errno;
}

/* Written anew beside the old, which drops the chunks that the death tore. */
static int merge_live_state(const struct process *process, const struct testimony *testimony,
                            const struct stored_samples *samples)
{
    const GPtrArray *sources = process->store->sources;
    g_autofree char *temporary = g_strconcat(process->path, ".XXXXXX", NULL);
    struct stat file;

    if (stat(process->path, &file) != 0)
        return errno;
    struct output out = {
        g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, (int)(file.st_mode & 0777)),
        .samples = samples};
    if (out.fd < 0)
        return errno;
    write_merged(&out, process, testimony);
    if ((close(out.fd) != 0 || out.failure || rename(temporary, process->path) != 0) &&
        !out.failure)
        out.failure = errno;
    if (out.failure)
        g_unlink(temporary);
    for (unsigned i = 1; i < sources->len && !out.failure; i++)
        g_unlink(((const struct source *)sources->pdata[i])->path);
    return out.failure;
}

static gboolean has_new_symbol(void *number, void *site, void *unused)
{
    (void)number;
    (void)unused;
    return ((const struct stored_site *)site)->symbol_is_new;
}

/* A process that has changed its user may finish its trace, but not remove files beside it. */
static void remove_spent_live_state(const struct process *process)
{
    if (process->store->status.flags & STATUS_FINISHED && !process->damaged)
        recover_discard(process->path, &process->store->chunk);
}

bool process_resolve(const struct process *process, const struct testimony *testimony,
                     GError **error)
{
    int failure = 0;

    if (process->out_of_sight && !testimony->has_ended) {
        trace_fail(error,
                   "%s: process %d on %s may still be writing it. Resolve it on that host, or "
                   "once the job has ended: omptlog resolve --force",
                   process->path, process->pid, process->host);
        return false;
    }
    if (process->running && !process->out_of_sight) {
        trace_fail(error, "%s: process %d is still writing it; resolve it once that has ended",
                   process->path, process->pid);
        return false;
    }
    remove_spent_live_state(process);
    struct stored_samples *samples = stored_samples_read(process);

    if (process->store->has_live)
        failure = merge_live_state(process, testimony, samples);
    else if (testimony->facts || samples->has_news ||
             g_hash_table_find(process->store->sites, has_new_symbol, NULL))
        failure = store_news(process, testimony, samples);
    if (!failure && samples->has_file)
        process_remove_sample_file(process);
    stored_samples_free(samples);
    if (failure)
        trace_fail(error, "%s: cannot be updated, and is left as it was: %s", process->path,
                   g_strerror(failure));
    return !failure;
}
