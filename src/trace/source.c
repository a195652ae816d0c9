#include "trace/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/crc32.h"

enum { READ_AHEAD_BYTES = 1 << 16 };

struct source *source_new(const char *path, GBytes *bytes, uint64_t first_chunk)
{
    struct source *source = g_new(struct source, 1);

    *source = (struct source){g_strdup(path), bytes ? g_bytes_ref(bytes) : NULL, first_chunk};
    return source;
}

void source_free(struct source *source)
{
    g_clear_pointer(&source->bytes, g_bytes_unref);
    g_free(source->path);
    g_free(source);
}

void source_hold_in_memory(struct source *source)
{
    char *data = NULL;
    size_t size = 0;

    if (g_file_get_contents(source->path, &data, &size, NULL))
        source->bytes = g_bytes_new_take(data, size);
}

static bool open_source(const struct source *source, int *fd)
{
    *fd = source->bytes ? -1 : open(source->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return source->bytes || *fd >= 0;
}

static void close_source(int fd)
{
    int saved = errno;

    if (fd >= 0)
        close(fd);
    errno = saved;
}

static ssize_t read_at(const struct source *source, int fd, uint64_t offset, void *buffer,
                       size_t size)
{
    if (!source->bytes)
        return pread(fd, buffer, size, (off_t)offset);
    size_t available = 0;
    const uint8_t *data = g_bytes_get_data(source->bytes, &available);
    if (offset >= available)
        return 0;
    size = MIN(size, available - offset);
    memcpy(buffer, data + offset, size);
    return (ssize_t)size;
}

ssize_t source_read(const struct source *source, uint64_t offset, void *buffer, size_t size)
{
    int fd = -1;

    if (!open_source(source, &fd))
        return -1;
    ssize_t got = read_at(source, fd, offset, buffer, size);
    close_source(fd);
    return got;
}

bool source_read_chunk(const struct source *source, uint64_t offset, size_t size,
                       GByteArray *buffer, struct bytes *payload)
{
    struct chunk_header header;

    g_byte_array_set_size(buffer, CHUNK_HEADER_BYTES + size);
    *payload = (struct bytes){buffer->data + CHUNK_HEADER_BYTES, size};
    return source_read(source, offset, buffer->data, buffer->len) == buffer->len &&
           chunk_header_read(buffer->data, &header) && header.size == size &&
           header.checksum == crc32_of(payload->data, size);
}

/* The part of the source that a scan has in memory. */
struct view {
    const struct source *source;
    int fd;
    GByteArray *bytes;
    uint64_t offset;
    bool failed;
};

/* At least `size` bytes from `offset`, unless the source ends first. */
static struct bytes view_at(struct view *view, uint64_t offset, size_t size)
{
    if (offset + size > view->offset + view->bytes->len) {
        g_byte_array_set_size(view->bytes, size + READ_AHEAD_BYTES);
        ssize_t got = read_at(view->source, view->fd, offset, view->bytes->data, view->bytes->len);
        view->failed |= got < 0;
        view->offset = offset;
        g_byte_array_set_size(view->bytes, MAX(got, 0));
    }
    size_t skipped = offset - view->offset;
    return (struct bytes){view->bytes->data + skipped, view->bytes->len - skipped};
}

/* The next place after `offset` where a chunk might start. */
static uint64_t next_candidate(struct bytes rest, uint64_t offset)
{
    const uint8_t *magic = memmem(rest.data + 1, rest.size - 1, CHUNK_MAGIC, CHUNK_MAGIC_BYTES);

    return offset + (magic ? (size_t)(magic - rest.data) : rest.size - CHUNK_MAGIC_BYTES + 1);
}

/* Adjacent bad bytes are one piece of damage. */
static void note(struct scan *scan, bool *in_damage, bool good, uint64_t offset, const uint8_t *end)
{
    static const uint8_t unwritten[4];

    scan->corrupt |=
        !good && !*in_damage && memcmp(end - sizeof unwritten, unwritten, sizeof unwritten) != 0;
    if (!good && !*in_damage && scan->damaged++ == 0)
        scan->first_damage = offset;
    *in_damage = !good;
}

static void scan_view(struct view *view, struct scan *scan)
{
    uint64_t offset = view->source->first_chunk;
    bool in_damage = false;

    while (!scan->stop) {
        struct bytes rest = view_at(view, offset, CHUNK_HEADER_BYTES);
        struct chunk_header header = {0};

        if (rest.size >= CHUNK_HEADER_BYTES) {
            bool framed = chunk_header_read(rest.data, &header);

            scan->oversized |= framed && header.size > MAX_CHUNK_BYTES;
            if (!framed || header.size > MAX_CHUNK_BYTES) {
                note(scan, &in_damage, false, offset, rest.data + CHUNK_HEADER_BYTES);
                offset = next_candidate(rest, offset);
                continue;
            }
            rest = view_at(view, offset, CHUNK_HEADER_BYTES + header.size);
        }
        const size_t size = CHUNK_HEADER_BYTES + header.size;
        if (rest.size < size) {
            scan->cut = rest.size > 0 && !in_damage;
            scan->size = offset + rest.size;
            return;
        }
        struct chunk chunk = {
            header.type, offset, {rest.data, size}, {rest.data + CHUNK_HEADER_BYTES, header.size}};
        const bool is_good = header.type == CHUNK_HOLE ||
                             (header.checksum == crc32_of(chunk.payload.data, chunk.payload.size) &&
                              scan->visit(&chunk, scan->context));
        note(scan, &in_damage, is_good, offset, rest.data + size);
        offset += size;
    }
}

bool source_scan(const struct source *source, struct scan *scan)
{
    struct view view = {.source = source};

    if (!open_source(source, &view.fd))
        return false;
    view.bytes = g_byte_array_new();
    scan_view(&view, scan);
    g_byte_array_unref(view.bytes);
    close_source(view.fd);
    return !view.failed;
}
