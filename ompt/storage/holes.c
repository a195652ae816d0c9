#include "storage/holes.h"

enum { LARGEST_HOLE_BYTES = 1 << 19 };

_Static_assert(LARGEST_HOLE_BYTES <= sizeof(struct live_slot), "see holes_close");

/* Of one volume. */
struct holes {
    pthread_mutex_t lock; /* held over the writes too, since a hole's header is shared */
    struct hole *all;     /* by place */
    size_t count;
    size_t mapped_bytes;
};

static struct holes holes_of[VOLUMES];
static _Atomic uint64_t bytes_in_all;

void holes_init(void)
{
    for (unsigned volume = 0; volume < VOLUMES; volume++)
        holes_of[volume] = (struct holes){PTHREAD_MUTEX_INITIALIZER};
    bytes_in_all = 0;
}

uint64_t holes_bytes(void)
{
    return bytes_in_all;
}

static struct bytes header_of(struct hole hole, uint8_t header[CHUNK_HEADER_BYTES])
{
    chunk_header_write(header, (struct chunk_header){CHUNK_HOLE, hole.size - CHUNK_HEADER_BYTES});
    return (struct bytes){header, CHUNK_HEADER_BYTES};
}

static void remove_holes(struct holes *holes, size_t first, size_t count)
{
    holes->count -= count;
    memmove(holes->all + first, holes->all + first + count,
            (holes->count - first) * sizeof *holes->all);
}

/* The smallest that leaves nothing over, or enough for a header. */
static struct hole *best_fit(const struct holes *holes, size_t size)
{
    struct hole *best = NULL;

    for (size_t i = 0; i < holes->count; i++) {
        struct hole *hole = &holes->all[i];

        if ((hole->size == size || hole->size >= size + CHUNK_HEADER_BYTES) &&
            (!best || hole->size < best->size))
            best = hole;
    }
    return best;
}

static enum outcome fill(struct holes *holes, struct hole *hole, struct bytes chunk)
{
    const struct hole rest = {hole->place + chunk.size, hole->size - chunk.size};
    uint8_t header[CHUNK_HEADER_BYTES];
    const struct piece_of_file pieces[] = {
        {rest.place, rest.size > 0 ? header_of(rest, header) : (struct bytes){0}},
        {hole->place + CHUNK_HEADER_BYTES,
         {chunk.data + CHUNK_HEADER_BYTES, chunk.size - CHUNK_HEADER_BYTES}},
        {hole->place, {chunk.data, CHUNK_HEADER_BYTES}},
    };
    const enum outcome outcome = storage_overwrite(pieces, sizeof pieces / sizeof *pieces);

    if (outcome != OUTCOME_WRITTEN)
        return outcome;
    bytes_in_all -= chunk.size;
    *hole = rest;
    remove_holes(holes, (size_t)(hole - holes->all), rest.size == 0);
    return outcome;
}

static enum outcome fill_best(struct holes *holes, struct bytes chunk, uint64_t *place)
{
    enum outcome outcome = OUTCOME_NO_ROOM;

    pthread_mutex_lock(&holes->lock);
    struct hole *hole = best_fit(holes, chunk.size);
    if (hole) {
        *place = hole->place;
        outcome = fill(holes, hole, chunk);
    }
    pthread_mutex_unlock(&holes->lock);
    return outcome;
}

enum outcome holes_fill(unsigned volume, struct bytes chunk, uint64_t *place)
{
    enum outcome outcome = fill_best(&holes_of[volume], chunk, place);

    if (outcome == OUTCOME_NO_ROOM)
        outcome = storage_append_to(volume, chunk, storage_size_limit(MARK_TIMELINE), place);
    for (unsigned i = 1; i < VOLUMES && outcome == OUTCOME_NO_ROOM; i++)
        outcome = fill_best(&holes_of[(volume + i) % VOLUMES], chunk, place);
    return outcome;
}

static bool join(struct hole *into, struct hole left, struct hole right)
{
    if (left.place + left.size != right.place || left.size + right.size > LARGEST_HOLE_BYTES)
        return false;
    *into = (struct hole){left.place, left.size + right.size};
    return true;
}

static enum outcome make(struct holes *holes, struct hole hole)
{
    const uint64_t size = hole.size;
    uint8_t header[CHUNK_HEADER_BYTES];
    size_t end = 0;

    if (!guest_reserve((void **)&holes->all, &holes->mapped_bytes,
                       (holes->count + 1) * sizeof hole))
        return OUTCOME_FAILED;
    while (end < holes->count && holes->all[end].place < hole.place)
        end++;
    const size_t first = end - (end > 0 && join(&hole, holes->all[end - 1], hole));
    end += end < holes->count && join(&hole, hole, holes->all[end]);

    const enum outcome outcome =
        storage_overwrite(&(struct piece_of_file){hole.place, header_of(hole, header)}, 1);
    if (outcome != OUTCOME_WRITTEN)
        return outcome;
    remove_holes(holes, first, end - first);
    memmove(holes->all + first + 1, holes->all + first, (holes->count++ - first) * sizeof hole);
    holes->all[first] = hole;
    bytes_in_all += size;
    return outcome;
}

enum outcome holes_make(uint64_t place, size_t size)
{
    struct holes *holes = &holes_of[place_volume(place)];

    pthread_mutex_lock(&holes->lock);
    const enum outcome outcome = make(holes, (struct hole){place, size});
    pthread_mutex_unlock(&holes->lock);
    return outcome;
}

struct hole holes_first_from(uint64_t place)
{
    const struct holes *holes = &holes_of[place_volume(place)];

    for (size_t i = 0; i < holes->count; i++)
        if (holes->all[i].place >= place)
            return holes->all[i];
    return (struct hole){UINT64_MAX};
}

enum outcome holes_close(uint8_t *buffer)
{
    const struct holes *holes = &holes_of[TRACE_VOLUME];
    enum outcome outcome = OUTCOME_WRITTEN;

    for (size_t i = 0; i < holes->count && outcome == OUTCOME_WRITTEN; i++) {
        const struct hole hole = holes->all[i];
        struct codec out = codec_writer(memset(buffer, 0, hole.size), hole.size);

        chunk_finish(&out, codec_advance(&out, hole.size), CHUNK_HOLE);
        outcome = storage_overwrite(&(struct piece_of_file){hole.place, {buffer, hole.size}}, 1);
    }
    return outcome;
}
