#include "storage/annexes.h"

#include <fcntl.h>
#include <unistd.h>

#include "storage/files.h"
#include "storage/holes.h"

/* A hole, which ends with the trace's mark where the trace has it. */
enum { HEADING_BYTES = MARK_OFFSET + sizeof storage.mark };

static struct annexes {
    pthread_mutex_t lock;
    _Atomic unsigned count;
    atomic_bool can_add;
} annexes;

void annexes_init(void)
{
    annexes = (struct annexes){PTHREAD_MUTEX_INITIALIZER, 0, true};
}

unsigned annexes_count(void)
{
    return annexes.count;
}

static bool add_annex(void)
{
    const unsigned volume = annexes.count + 1;
    uint8_t heading[HEADING_BYTES] = {0};
    char path[OWN_PATH_BYTES];
    int fd = -1;

    /* After a death only the live file leads to it. */
    if (!storage.live_is_whole || files_are_held() || storage_check_name() != 0 ||
        !storage_reserve(sizeof heading, storage_size_limit(MARK_TIMELINE)))
        return false;
    chunk_header_write(heading,
                       (struct chunk_header){CHUNK_HOLE, sizeof heading - CHUNK_HEADER_BYTES});
    memcpy(heading + MARK_OFFSET, storage.mark, sizeof storage.mark);
    unlink(files_segment_path(volume - 1, path));
    storage.live->segment_end = volume;
    if (guest_open(path, O_WRONLY | O_CREAT | O_EXCL, &fd) != 0 ||
        guest_write_and_close(fd, 0, heading, sizeof heading) != 0) {
        storage.size -= sizeof heading;
        return false;
    }
    storage.volumes[volume].size = sizeof heading;
    annexes.count = volume;
    return true;
}

unsigned annexes_volume_for(uint32_t slot)
{
    const unsigned volume = slot / THREADS_PER_VOLUME % VOLUMES;

    if (volume > annexes.count && annexes.can_add) {
        pthread_mutex_lock(&annexes.lock);
        while (volume > annexes.count && annexes.can_add)
            annexes.can_add = add_annex();
        pthread_mutex_unlock(&annexes.lock);
    }
    return volume <= annexes.count ? volume : TRACE_VOLUME;
}

static enum outcome gather(unsigned volume, uint8_t *buffer, size_t size)
{
    const uint64_t end = place_in(volume, storage.volumes[volume].size);
    enum outcome outcome = OUTCOME_WRITTEN;

    storage.size -= storage.volumes[volume].size;
    for (uint64_t at = place_in(volume, HEADING_BYTES); at < end && outcome == OUTCOME_WRITTEN;) {
        const struct hole hole = holes_first_from(at);
        const size_t bytes = smaller(smaller(hole.place, end) - at, size);

        if (bytes > 0)
            outcome = storage_read(at, buffer, bytes)
                          ? storage_append((struct bytes){buffer, bytes}, UINT64_MAX)
                          : OUTCOME_FAILED;
        at += bytes > 0 ? bytes : hole.size;
    }
    return outcome;
}

/* Each is removed at once, so that the disk never holds much twice. */
enum outcome annexes_gather(uint8_t *buffer, size_t size)
{
    char path[OWN_PATH_BYTES];

    for (; annexes.count > 0; annexes.count--) {
        if (gather(annexes.count, buffer, size) != OUTCOME_WRITTEN)
            return OUTCOME_FAILED;
        unlink(files_segment_path(annexes.count - 1, path));
    }
    return OUTCOME_WRITTEN;
}
