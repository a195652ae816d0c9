#include "storage/holes.h"

enum { LARGEST_HOLE_BYTES = 1 << 19 };

_Static_assert(LARGEST_HOLE_BYTES <= sizeof(struct live_slot), "see holes_close");

struct hole {
    uint64_t offset;
    uint64_t size;
};

static struct holes {
    pthread_mutex_t lock; /* held over the writes too, since a hole's header is shared */
    struct hole *all;     /* by offset */
    size_t count;
    size_t mapped_bytes;
    _Atomic uint64_t bytes;
} holes;

void holes_init(void)
{
    holes = (struct holes){PTHREAD_MUTEX_INITIALIZER};
}

uint64_t holes_bytes(void)
{
    return holes.bytes;
}

static struct bytes header_of(struct hole hole, uint8_t header[CHUNK_HEADER_BYTES])
{
    chunk_header_write(header, (struct chunk_header){CHUNK_HOLE, hole.size - CHUNK_HEADER_BYTES});
    return (struct bytes){header, CHUNK_HEADER_BYTES};
}

static void remove_holes(size_t first, size_t count)
{
    holes.count -= count;
    memmove(holes.all + first, holes.all + first + count,
            (holes.count - first) * sizeof *holes.all);
}

/* The smallest that leaves nothing over, or enough for a header. */
static struct hole *best_fit(size_t size)
{
    struct hole *best = NULL;

    for (size_t i = 0; i < holes.count; i++) {
        struct hole *hole = &holes.all[i];

        if ((hole->size == size || hole->size >= size + CHUNK_HEADER_BYTES) &&
            (!best || hole->size < best->size))
            best = hole;
    }
    return best;
}

static enum outcome fill(struct hole *hole, struct bytes chunk)
{
    const struct hole rest = {hole->offset + chunk.size, hole->size - chunk.size};
    uint8_t header[CHUNK_HEADER_BYTES];
    const struct piece_of_file pieces[] = {
        {rest.offset, rest.size > 0 ? header_of(rest, header) : (struct bytes){0}},
        {hole->offset + CHUNK_HEADER_BYTES,
         {chunk.data + CHUNK_HEADER_BYTES, chunk.size - CHUNK_HEADER_BYTES}},
        {hole->offset, {chunk.data, CHUNK_HEADER_BYTES}},
    };
    const enum outcome outcome = storage_overwrite(pieces, sizeof pieces / sizeof *pieces);

    if (outcome != OUTCOME_WRITTEN)
        return outcome;
    holes.bytes -= chunk.size;
    *hole = rest;
    remove_holes((size_t)(hole - holes.all), rest.size == 0);
    return outcome;
}

enum outcome holes_fill(struct bytes chunk, uint64_t *offset)
{
    enum outcome outcome = OUTCOME_NO_ROOM;

    pthread_mutex_lock(&holes.lock);
    struct hole *hole = best_fit(chunk.size);
    if (hole) {
        *offset = hole->offset;
        outcome = fill(hole, chunk);
    }
    pthread_mutex_unlock(&holes.lock);
    return hole ? outcome : storage_append_at(chunk, storage_size_limit(MARK_TIMELINE), offset);
}

static bool join(struct hole *into, struct hole left, struct hole right)
{
    if (left.offset + left.size != right.offset || left.size + right.size > LARGEST_HOLE_BYTES)
        return false;
    *into = (struct hole){left.offset, left.size + right.size};
    return true;
}

static enum outcome make(struct hole hole)
{
    const uint64_t size = hole.size;
    uint8_t header[CHUNK_HEADER_BYTES];
    size_t end = 0;

    if (!guest_reserve((void **)&holes.all, &holes.mapped_bytes, (holes.count + 1) * sizeof hole))
        return OUTCOME_FAILED;
    while (end < holes.count && holes.all[end].offset < hole.offset)
        end++;
    const size_t first = end - (end > 0 && join(&hole, holes.all[end - 1], hole));
    end += end < holes.count && join(&hole, hole, holes.all[end]);

    const enum outcome outcome =
        storage_overwrite(&(struct piece_of_file){hole.offset, header_of(hole, header)}, 1);
    if (outcome != OUTCOME_WRITTEN)
        return outcome;
    remove_holes(first, end - first);
    memmove(holes.all + first + 1, holes.all + first, (holes.count++ - first) * sizeof hole);
    holes.all[first] = hole;
    holes.bytes += size;
    return outcome;
}

enum outcome holes_make(uint64_t offset, size_t size)
{
    pthread_mutex_lock(&holes.lock);
    const enum outcome outcome = make((struct hole){offset, size});
    pthread_mutex_unlock(&holes.lock);
    return outcome;
}

enum outcome holes_close(uint8_t *buffer)
{
    enum outcome outcome = OUTCOME_WRITTEN;

    for (size_t i = 0; i < holes.count && outcome == OUTCOME_WRITTEN; i++) {
        const struct hole hole = holes.all[i];
        struct codec out = codec_writer(memset(buffer, 0, hole.size), hole.size);

        chunk_finish(&out, codec_advance(&out, hole.size), CHUNK_HOLE);
        outcome = storage_overwrite(&(struct piece_of_file){hole.offset, {buffer, hole.size}}, 1);
    }
    return outcome;
}
