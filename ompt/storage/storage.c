#include "storage/storage.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "guest/clock.h"
#include "guest/guest.h"
#include "storage/files.h"
#include "storage/live_file.h"

/* Bytes per thread: for any buffer or totals, and for the totals of a simple program. */
enum { AMPLE_RESERVE = 1 << 18, LEAST_RESERVE = 512 };
enum { LOOK_AT_SPACE_EVERY_MS = 5 };

struct storage storage;

const char *storage_shown_path(void)
{
    const char *path = files_path(FILE_TRACE);

    return strcmp(path, storage.first_path) == 0 ? path + storage.start_dir_bytes : path;
}

void storage_warn(const char *action, int failure)
{
    if (!atomic_exchange(&storage.has_warned, true))
        guest_say("cannot %s %s: %s; the program runs on, and the trace keeps what it can", action,
                  storage_shown_path(),
                  failure == ESTALE ? "another file has taken its name" : strerror(failure));
}

static uint64_t place_offset(uint64_t place)
{
    return place - place_in(place_volume(place), 0);
}

static int open_volume(unsigned volume, int *fd)
{
    uint8_t found[sizeof storage.mark];
    const int failure =
        files_open(volume == TRACE_VOLUME ? FILE_TRACE : FILE_FIRST_SEGMENT + volume - 1, fd);

    if (failure || (pread(*fd, found, sizeof found, MARK_OFFSET) == sizeof found &&
                    memcmp(found, storage.mark, sizeof found) == 0))
        return failure;
    close(*fd);
    return ESTALE;
}

static int write_at(uint64_t place, const void *data, size_t size)
{
    int fd = -1;
    const int failure = open_volume(place_volume(place), &fd);

    return failure ? failure : guest_write_and_close(fd, place_offset(place), data, size);
}

static void *map_live(uint64_t offset, size_t size)
{
    void *pages = NULL;
    const int failure = storage.live_is_whole ? live_file_map(offset, size, &pages) : 0;

    if (failure) {
        storage.live_is_whole = false;
        storage_warn("keep crash buffers beside", failure);
    }
    return storage.live_is_whole ? pages : guest_map(size);
}

static bool create_live(uint64_t epoch_ns)
{
    /* The trace's name was free, so this can only be left from one that was deleted. */
    unlink(files_path(FILE_LIVE));
    storage.live_is_whole = true;
    storage.live = map_live(0, LIVE_HEADER_BYTES);
    storage.live_is_file = storage.live_is_whole;
    if (!storage.live_is_file)
        unlink(files_path(FILE_LIVE));
    if (!storage.live)
        return false;
    storage.live->epoch_ns = epoch_ns;
    storage.live->window_end = MAX_TIME;
    storage.live->clock = clock_read();
    atomic_thread_fence(memory_order_release);
    memcpy(storage.live->magic, LIVE_MAGIC, sizeof storage.live->magic);
    storage.watches_space = live_file_needs_watching();
    return true;
}

static int write_heading(const struct process_chunk *process)
{
    static uint8_t buffer[MAX_METADATA_BYTES];
    struct codec out = codec_writer(buffer, sizeof buffer);

    file_header_write(&out);
    metadata_write(&out, &(struct metadata){CHUNK_STATUS, .status = {.window_end = MAX_TIME,
                                                                     .clock = clock_read()}});
    metadata_write(&out, &(struct metadata){CHUNK_PROCESS, .process = *process});
    storage.size = storage.volumes[TRACE_VOLUME].size = out.used;
    memcpy(storage.mark, buffer + MARK_OFFSET, sizeof storage.mark);

    int fd = -1;
    const int failure = files_open(FILE_TRACE, &fd);
    return failure ? failure : guest_write_and_close(fd, 0, buffer, out.used);
}

bool storage_create(const struct destination *destination, const struct settings *settings,
                    const struct process_chunk *process)
{
    storage = (struct storage){.settings = *settings, .journal_lock = PTHREAD_MUTEX_INITIALIZER};
    int failure = destination_create(destination, storage.first_path);

    storage.start_dir_bytes = destination->start_dir_bytes;
    files_name(storage.first_path);
    if (!failure) {
        failure = write_heading(process);
        if (!failure && !create_live(process->epoch_ns))
            failure = ENOMEM;
        if (failure)
            unlink(storage.first_path);
    }
    if (failure)
        guest_say("cannot create %s: %s; the program runs untraced. Set %s to a writable place",
                  storage.first_path, strerror(failure), VARIABLE_OUTPUT);
    return !failure;
}

struct live_slot *storage_add_slot(void)
{
    struct live_slot *slot = map_live(live_slot_offset(storage.live->slots), LIVE_SLOT_BYTES);

    if (slot)
        storage.live->slots++;
    return slot;
}

uint64_t storage_size_limit(enum size_mark mark)
{
    const uint64_t limit = storage.settings.max_size - settings_sample_room(&storage.settings);
    const uint64_t threads = (uint64_t)storage.live->slots + 1;
    const uint64_t for_buffers = smaller(threads * AMPLE_RESERVE, limit / 8);
    const uint64_t least = smaller(threads * LEAST_RESERVE, limit / 2);
    const uint64_t for_totals = least > for_buffers ? least : for_buffers;

    if (storage.settings.max_size == 0)
        return UINT64_MAX;
    return limit - (mark >= MARK_BLOCKS ? for_totals : 0) -
           (mark == MARK_TIMELINE ? for_buffers : 0);
}

bool storage_reserve(size_t bytes, uint64_t size_limit)
{
    uint64_t size = storage.size;

    do {
        if (size + bytes > size_limit)
            return false;
    } while (!atomic_compare_exchange_weak(&storage.size, &size, size + bytes));
    return true;
}

enum outcome storage_append(struct bytes chunks, uint64_t size_limit)
{
    return storage_append_to(TRACE_VOLUME, chunks, size_limit, &(uint64_t){0});
}

enum outcome storage_append_to(unsigned volume, struct bytes chunks, uint64_t size_limit,
                               uint64_t *place)
{
    _Atomic uint64_t *end = &storage.volumes[volume].size;

    if (!storage_reserve(chunks.size, size_limit))
        return OUTCOME_NO_ROOM;
    const uint64_t offset = atomic_fetch_add(end, chunks.size);

    *place = place_in(volume, offset);
    const int failure = write_at(*place, chunks.data, chunks.size);
    if (!failure)
        return OUTCOME_WRITTEN;
    /* What room was left then serves the small chunks that finish the trace. */
    if (atomic_compare_exchange_strong(end, &(uint64_t){offset + chunks.size}, offset))
        storage.size -= chunks.size;
    storage_warn("write", failure);
    return OUTCOME_FAILED;
}

enum outcome storage_overwrite(const struct piece_of_file *pieces, size_t count)
{
    int fd = -1;
    int failure = open_volume(place_volume(pieces->place), &fd);

    if (!failure) {
        for (const struct piece_of_file *at = pieces; at < pieces + count && !failure; at++)
            failure = guest_write(fd, place_offset(at->place), at->bytes.data, at->bytes.size);
        const int at_close = guest_write_and_close(fd, 0, NULL, 0);
        failure = failure ? failure : at_close;
    }
    if (failure)
        storage_warn("write", failure);
    return failure ? OUTCOME_FAILED : OUTCOME_WRITTEN;
}

bool storage_read(uint64_t place, void *buffer, size_t size)
{
    int fd = -1;
    int failure = open_volume(place_volume(place), &fd);

    if (!failure) {
        failure = pread(fd, buffer, size, (off_t)place_offset(place)) == (ssize_t)size ? 0 : EIO;
        close(fd);
    }
    if (failure)
        storage_warn("read", failure);
    return !failure;
}

static enum outcome flush_journal_locked(void)
{
    struct live_header *live = storage.live;
    const enum outcome outcome = storage_append((struct bytes){live->journal, live->journal_bytes},
                                                storage_size_limit(MARK_ALL));

    if (outcome == OUTCOME_WRITTEN)
        live->journal_bytes = 0;
    return outcome;
}

enum outcome storage_flush_journal(void)
{
    if (storage.live->journal_bytes == 0)
        return OUTCOME_WRITTEN;
    pthread_mutex_lock(&storage.journal_lock);
    const enum outcome outcome = flush_journal_locked();
    pthread_mutex_unlock(&storage.journal_lock);
    return outcome;
}

enum outcome storage_append_later(struct bytes chunks, uint64_t size_limit)
{
    struct live_header *live = storage.live;
    enum outcome outcome = OUTCOME_WRITTEN;

    pthread_mutex_lock(&storage.journal_lock);
    if (storage.size + live->journal_bytes + chunks.size > size_limit)
        outcome = OUTCOME_NO_ROOM;
    else if (live->journal_bytes + chunks.size > sizeof live->journal)
        outcome = flush_journal_locked();
    if (outcome == OUTCOME_WRITTEN) {
        memcpy(live->journal + live->journal_bytes, chunks.data, chunks.size);
        live->journal_bytes += (uint32_t)chunks.size;
    }
    pthread_mutex_unlock(&storage.journal_lock);
    return outcome;
}

/* Returns the chunk's size, or 0 if it does not fit. */
static size_t add_to_journal(const struct metadata *metadata)
{
    struct live_header *live = storage.live;
    struct codec out = codec_writer(live->journal + live->journal_bytes,
                                    sizeof live->journal - live->journal_bytes);

    metadata_write(&out, metadata);
    if (out.failed)
        return 0;
    live->journal_bytes += out.used;
    return out.used;
}

size_t storage_describe(const struct metadata *metadata)
{
    pthread_mutex_lock(&storage.journal_lock);
    size_t size = add_to_journal(metadata);
    if (size == 0) {
        const int64_t now = clock_now();

        storage_cut_after(flush_journal_locked(), now, now);
        size = add_to_journal(metadata);
    }
    pthread_mutex_unlock(&storage.journal_lock);
    return size;
}

void storage_describe_attribute(const char *key, const char *value)
{
    storage_describe(&(struct metadata){CHUNK_ATTRIBUTE, .attribute = {key, value}});
}

bool storage_describe_if_room(const struct metadata *metadata)
{
    enum { PART_OF_LIMIT = 16 };

    if (storage.settings.max_size &&
        storage.repeatable_bytes > storage.settings.max_size / PART_OF_LIMIT)
        return false;
    storage.repeatable_bytes += storage_describe(metadata);
    return true;
}

int storage_check_name(void)
{
    return write_at(0, NULL, 0);
}

static int write_status(uint64_t flags, int64_t end, uint64_t file_size)
{
    const struct live_header *live = storage.live;
    uint8_t buffer[STATUS_CHUNK_BYTES];
    struct codec out = codec_writer(buffer, sizeof buffer);
    const int64_t window_end = status_stored_window_end(live->flags, live->window_end);

    metadata_write(&out, &(struct metadata){CHUNK_STATUS,
                                            .status = {live->flags | flags, live->window_start,
                                                       window_end, end, clock_read(), file_size}});
    return write_at(FILE_HEADER_BYTES, buffer, out.used);
}

void storage_cut(int64_t time, enum status_flag reason)
{
    struct live_header *live = storage.live;
    int64_t window_end = live->window_end;

    if (time >= window_end)
        return;
    live->flags |= reason;
    while (time < window_end && !atomic_compare_exchange_weak(&live->window_end, &window_end, time))
        continue;
    /* For a trace that loses its live state. */
    write_status(0, 0, 0);
}

void storage_note_thinning(enum status_flag reason)
{
    const uint64_t flags = STATUS_THINNED | reason;

    if ((storage.live->flags & flags) == flags)
        return;
    storage.live->flags |= flags;
    write_status(0, 0, 0);
}

/*
 * A quiet thread's block can reach far back. Its lane then gets a gap, rather than all
 * losing most.
 */
void storage_cut_after(enum outcome outcome, int64_t start, int64_t end)
{
    const enum status_flag reason =
        outcome == OUTCOME_FAILED ? STATUS_WRITE_FAILED : STATUS_SIZE_LIMIT;
    const int64_t window_start = storage.live->window_start;
    const int64_t window_end = storage.live->window_end < end ? storage.live->window_end : end;

    if (outcome == OUTCOME_WRITTEN)
        return;
    storage.live->flags |= reason;
    storage_cut(start - window_start >= (window_end - window_start) / 4 * 3 ? start : window_end,
                reason);
}

void storage_look_at_space(void)
{
    const int64_t now = clock_now();
    struct visit visit;

    if (now < storage.next_look_at_space)
        return;
    guest_enter(&visit);
    if (live_file_leave_if_crowded()) {
        storage.watches_space = false;
        storage_warn("write", ENOSPC);
        storage_cut(now, STATUS_WRITE_FAILED);
        /* True only of a process that dies: one that finishes leaves no live state. */
        live_file_publish(STATUS_TOTALS_LOST);
    }
    storage.next_look_at_space = now + LOOK_AT_SPACE_EVERY_MS * clock_state.units_per_ms;
    guest_leave(&visit);
}

bool storage_close(uint64_t flags, int64_t end)
{
    const bool finished = flags & STATUS_FINISHED;
    const uint64_t size = storage.volumes[TRACE_VOLUME].size;
    const int failure = write_status(flags, end, finished ? size : 0);
    int fd = -1;

    if (failure) {
        /* So that an exit does not pass for a death. */
        storage.live->clock = clock_read();
        storage.live->flags |= flags & ~STATUS_FINISHED;
        if (live_file_was_left())
            live_file_publish(STATUS_TOTALS_LOST);
        storage_warn("finish", failure);
        return false;
    }
    /* A failed write may have left part of a chunk. */
    if (storage.has_warned && open_volume(TRACE_VOLUME, &fd) == 0) {
        if (ftruncate(fd, (off_t)size) != 0)
            guest_swallow_signal(errno);
        close(fd);
    }
    if (finished && storage.live_is_file)
        unlink(files_path(FILE_LIVE));
    return true;
}
