#include "storage/segments.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "guest/guest.h"
#include "storage/files.h"

enum { PARTS = 8 };

struct segment {
    uint64_t bytes;
    int64_t end;
};

/* The lock covers the bookkeeping, and starting or dropping a segment, but no writing of blocks. */
static pthread_mutex_t lock;
static struct segment segments[LIVE_SEGMENTS];
static uint64_t kept_bytes;

void segments_init(void)
{
    pthread_mutex_init(&lock, NULL);
    kept_bytes = 0;
}

/* The window moves first: a death in between must not leave a hole in it. */
static void drop_oldest(enum status_flag reason)
{
    struct live_header *live = storage.live;
    const struct segment *oldest = &segments[live->first_segment % LIVE_SEGMENTS];
    char path[OWN_PATH_BYTES];

    live->flags |= reason;
    if (oldest->end >= live->window_start)
        live->window_start = oldest->end + 1;
    kept_bytes -= oldest->bytes;
    unlink(files_segment_path(live->first_segment, path));
    live->first_segment++;
}

static int start_segment(void)
{
    struct live_header *live = storage.live;
    char path[OWN_PATH_BYTES];
    int fd = -1;

    if (live->segment_end - live->first_segment == LIVE_SEGMENTS)
        drop_oldest(STATUS_RECORD_LIMIT);
    segments[live->segment_end % LIVE_SEGMENTS] = (struct segment){0};
    files_segment_path(live->segment_end++, path);
    unlink(path);
    const int failure = guest_open(path, O_WRONLY | O_CREAT | O_EXCL, &fd);
    if (!failure)
        close(fd);
    return failure;
}

static uint64_t *records_in(struct segment_share *share, uint32_t segment)
{
    const uint32_t at = segment % LIVE_SEGMENTS;

    if (share->segment[at] != segment) {
        share->segment[at] = segment;
        share->records[at] = 0;
    }
    return &share->records[at];
}

static bool newest_is_full(struct segment_share *share, size_t bytes, size_t records)
{
    const struct settings *settings = &storage.settings;
    const uint32_t newest = storage.live->segment_end - 1;

    return (settings->max_records &&
            *records_in(share, newest) + records > settings->max_records / PARTS) ||
           (settings->max_size &&
            segments[newest % LIVE_SEGMENTS].bytes + bytes > settings->max_size / PARTS);
}

static void keep_within_limits(struct segment_share *share, size_t coming)
{
    const struct live_header *live = storage.live;
    const uint64_t max_records = storage.settings.max_records;
    uint64_t records = coming;

    for (uint32_t i = live->first_segment; i != live->segment_end; i++)
        records += *records_in(share, i);
    while (live->first_segment + 1 != live->segment_end) {
        const bool too_many = max_records && records > max_records;

        if (!too_many && storage.size + kept_bytes <= storage_size_limit(MARK_TIMELINE))
            break;
        records -= *records_in(share, live->first_segment);
        drop_oldest(too_many ? STATUS_RECORD_LIMIT : STATUS_SIZE_LIMIT);
    }
}

enum outcome segments_append(struct segment_share *share, struct bytes chunk,
                             const struct block *block, size_t coming)
{
    const struct live_header *live = storage.live;
    char path[OWN_PATH_BYTES];
    int failure = storage_check_name();
    int fd = -1;

    if (failure) {
        storage_warn("write", failure);
        return OUTCOME_FAILED;
    }
    pthread_mutex_lock(&lock);
    if (live->segment_end == 0 || newest_is_full(share, chunk.size, block_records(block)))
        failure = start_segment();
    const uint32_t number = live->segment_end - 1;
    struct segment *segment = &segments[number % LIVE_SEGMENTS];
    const uint64_t offset = segment->bytes;

    segment->bytes += chunk.size;
    segment->end = block->end > segment->end ? block->end : segment->end;
    kept_bytes += chunk.size;
    *records_in(share, number) += block_records(block);
    keep_within_limits(share, coming);
    pthread_mutex_unlock(&lock);

    if (!failure)
        failure = guest_open(files_segment_path(number, path), O_WRONLY, &fd);
    if (!failure)
        failure = guest_write_and_close(fd, offset, chunk.data, chunk.size);
    if (!failure)
        return OUTCOME_WRITTEN;
    pthread_mutex_lock(&lock);
    const bool dropped_meanwhile = number < live->first_segment;
    if (!dropped_meanwhile && segment->bytes == offset + chunk.size)
        segment->bytes = offset;
    pthread_mutex_unlock(&lock);
    if (dropped_meanwhile)
        return OUTCOME_WRITTEN;
    storage_warn("write beside", failure);
    return OUTCOME_FAILED;
}

static enum outcome copy_segment(uint32_t number, uint8_t *buffer, size_t size)
{
    enum outcome outcome = OUTCOME_WRITTEN;
    uint64_t left = segments[number % LIVE_SEGMENTS].bytes;
    char path[OWN_PATH_BYTES];
    int fd = -1;

    if (left > 0 && guest_open(files_segment_path(number, path), O_RDONLY, &fd) != 0)
        return OUTCOME_FAILED;
    while (left > 0 && outcome == OUTCOME_WRITTEN) {
        const ssize_t got = read(fd, buffer, left < size ? left : size);

        if (got <= 0)
            break;
        outcome = storage_append((struct bytes){buffer, (size_t)got}, UINT64_MAX);
        left -= (uint64_t)got;
    }
    if (fd >= 0)
        close(fd);
    return outcome;
}

enum outcome segments_gather(uint8_t *buffer, size_t size)
{
    enum outcome outcome = OUTCOME_WRITTEN;

    if (storage.live->segment_end > 0)
        keep_within_limits(&(struct segment_share){0}, 0);
    for (uint32_t i = storage.live->first_segment;
         i != storage.live->segment_end && outcome == OUTCOME_WRITTEN; i++)
        outcome = copy_segment(i, buffer, size);
    return outcome;
}

void segments_remove(void)
{
    char path[OWN_PATH_BYTES];

    for (uint32_t i = storage.live->first_segment; i != storage.live->segment_end; i++)
        unlink(files_segment_path(i, path));
}
