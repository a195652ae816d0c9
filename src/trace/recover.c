#include "trace/recover.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/live.h"

enum { SNAPSHOT_ATTEMPTS = 1000 };

struct salvage {
    int fd;
    struct live_header header;
    struct live_slot slot;
    struct live_scratch scratch;
};

static bool read_exactly(int fd, void *buffer, size_t size, uint64_t offset)
{
    return pread(fd, buffer, size, (off_t)offset) == (ssize_t)size;
}

static bool read_part(struct salvage *salvage, uint32_t slot, void *part, size_t size)
{
    size_t within = (size_t)((char *)part - (char *)&salvage->slot);

    return read_exactly(salvage->fd, part, size, live_slot_offset(slot) + within);
}

static bool copy_block(struct salvage *salvage, uint32_t number, uint64_t position)
{
    struct live_slot *slot = &salvage->slot;
    const size_t side = position_sequence(position) & 1;
    const struct live_checkpoint *checkpoint = &slot->checkpoints[side];
    const size_t records = MIN(position_records(position), LIVE_BLOCK_RECORDS);

    return read_part(salvage, number, slot, offsetof(struct live_slot, regions)) &&
           read_part(salvage, number, &slot->retiree, sizeof slot->retiree) &&
           read_part(salvage, number, slot->slicing, sizeof slot->slicing) &&
           read_part(salvage, number, slot->ops, records) &&
           read_part(salvage, number, slot->steps, records) &&
           read_part(salvage, number, slot->long_steps,
                     MIN(records * MAX_VARINT_BYTES, sizeof slot->long_steps)) &&
           read_part(salvage, number, slot->args,
                     MIN(records * MAX_RECORD_BYTES, sizeof slot->args)) &&
           read_part(salvage, number, slot->open[side],
                     MIN(checkpoint->open_bytes, MAX_OPEN_BYTES)) &&
           read_part(salvage, number, slot->totals[side],
                     MIN(checkpoint->total_count, LIVE_TOTALS) * sizeof(struct total));
}

/* A copy is good if the thread stayed within one block while it was made. */
static bool snapshot(struct salvage *salvage, uint32_t number)
{
    for (int attempt = 0; attempt < SNAPSHOT_ATTEMPTS; attempt++) {
        uint64_t before = 0;
        uint64_t after = 0;

        if (!read_exactly(salvage->fd, &before, sizeof before, live_slot_offset(number)) ||
            !copy_block(salvage, number, before) ||
            !read_exactly(salvage->fd, &after, sizeof after, live_slot_offset(number)))
            return false;
        salvage->slot.position = before;
        if (position_sequence(before) == position_sequence(after))
            return true;
    }
    return false;
}

static int64_t join_of_last_region(const struct salvage *salvage)
{
    const uint32_t number = (uint32_t)salvage->slot.region_number;
    struct live_region region;

    if (salvage->slot.worker_in == 0 || !read_exactly(salvage->fd, &region, sizeof region,
                                                      live_slot_offset(number / LIVE_REGIONS) +
                                                          offsetof(struct live_slot, regions) +
                                                          number % LIVE_REGIONS * sizeof region))
        return MAX_TIME;
    return live_region_join(&region, salvage->slot.worker_in);
}

static void seal_slots(struct salvage *salvage, bool keep_last, GByteArray *chunks,
                       struct recovery *recovery)
{
    ZSTD_CCtx *compressor = ZSTD_createCCtx();
    struct stat file = {0};

    fstat(salvage->fd, &file);
    for (uint32_t i = 0; i < salvage->header.slots; i++) {
        if (live_slot_offset(i) >= (uint64_t)file.st_size) {
            recovery->unreadable_threads += salvage->header.slots - i;
            break;
        }
        bool intact = snapshot(salvage, i);
        if (intact && salvage->slot.thread_plus_one == 0)
            continue;
        struct seal seal = {join_of_last_region(salvage), MAX_TIME, salvage->header.window_end,
                            keep_last};
        if (intact && live_seal(&salvage->slot, &seal, &salvage->scratch, compressor))
            g_byte_array_append(chunks, seal.chunks.data, seal.chunks.size);
        else
            recovery->unreadable_threads++;
    }
    ZSTD_freeCCtx(compressor);
}

static bool read_header(int fd, const struct process_chunk *process, struct live_header *header)
{
    return read_exactly(fd, header, sizeof *header, 0) &&
           memcmp(header->magic, LIVE_MAGIC, sizeof header->magic) == 0 &&
           header->epoch_ns == process->epoch_ns;
}

static uint32_t segment_end_of(const struct live_header *header)
{
    return header->first_segment + MIN(header->segment_end - header->first_segment, LIVE_SEGMENTS);
}

void recover_discard(const char *trace_path, const struct process_chunk *process)
{
    g_autofree char *live_path = g_strconcat(trace_path, LIVE_SUFFIX, NULL);
    const int fd = open(live_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0)
        return;
    g_autofree struct live_header *header = g_new(struct live_header, 1);
    const bool is_own = read_header(fd, process, header);

    close(fd);
    if (!is_own)
        return;
    for (uint32_t i = header->first_segment; i != segment_end_of(header); i++) {
        g_autofree char *path = g_strdup_printf(LIVE_SEGMENT_FORMAT, trace_path, i);

        unlink(path);
    }
    unlink(live_path);
}

static int64_t bounded(int64_t time)
{
    return CLAMP(time, 0, MAX_TIME);
}

static void salvage_all(struct salvage *salvage, const struct process_chunk *process,
                        struct recovery *recovery)
{
    const struct live_header *header = &salvage->header;
    GByteArray *chunks = g_byte_array_new();

    *recovery = (struct recovery){.liveness = liveness_probe(salvage->fd, process)};
    seal_slots(salvage, process->flags & PROCESS_KEEP_LAST, chunks, recovery);
    /* Read again, for the sites that the slots came to use meanwhile. */
    read_header(salvage->fd, process, &salvage->header);
    g_byte_array_append(chunks, header->journal,
                        MIN(header->journal_bytes, sizeof header->journal));
    recovery->chunks = g_byte_array_free_to_bytes(chunks);
    recovery->first_segment = header->first_segment;
    recovery->segment_end = segment_end_of(header);
    recovery->status = (struct status_chunk){
        .flags = header->flags,
        .window_start = bounded(header->window_start),
        .window_end = bounded(header->window_end),
        .end = header->flags & STATUS_EXITED ? bounded(header->clock.units) : 0,
        .clock = {bounded(header->clock.units), bounded(header->clock.ns)},
    };
}

bool recover(const char *trace_path, const struct process_chunk *process, struct recovery *recovery)
{
    g_autofree char *path = g_strconcat(trace_path, LIVE_SUFFIX, NULL);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0)
        return false;
    g_autofree struct salvage *salvage = g_new0(struct salvage, 1);
    salvage->fd = fd;
    bool found = read_header(salvage->fd, process, &salvage->header);
    if (found)
        salvage_all(salvage, process, recovery);
    close(fd);
    return found;
}
