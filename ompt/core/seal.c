#include "core/seal.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/workspace.h"
#include "storage/annexes.h"
#include "storage/holes.h"

static bool make_seal(struct thread *thread, struct seal *seal, int64_t window_end)
{
    const uint64_t region = thread->slot->worker_in;

    *seal = (struct seal){
        .join = region ? live_region_join(thread->worker_in, region) : MAX_TIME,
        .thread_end = thread->ended_at,
        .window_end = window_end,
        .keep_last = storage.settings.keep == KEEP_LAST,
    };
    return live_seal(thread->slot, seal, &thread->workspace->scratch,
                     workspace_compressor(thread->workspace));
}

static enum outcome write_seal(struct thread *thread, struct seal *seal, int64_t window_end,
                               enum size_mark mark)
{
    return make_seal(thread, seal, window_end)
               ? storage_append(seal->chunks, storage_size_limit(mark))
               : OUTCOME_NO_ROOM;
}

/* A server may start a thread for each request, which a write would take longer than. */
static bool was_brief(const struct thread *thread)
{
    enum { FEW_RECORDS = 256 };

    return thread_position(thread) < FEW_RECORDS;
}

enum outcome seal_ended_thread(struct thread *thread)
{
    enum { SMALL_SEAL_BYTES = 8192 };
    const uint64_t limit = storage_size_limit(MARK_TIMELINE);
    struct seal seal;

    if (!make_seal(thread, &seal, storage.live->window_end))
        return OUTCOME_NO_ROOM;
    if (was_brief(thread) && seal.chunks.size <= SMALL_SEAL_BYTES)
        return storage_append_later(seal.chunks, limit);
    const enum outcome outcome = storage_flush_journal();

    return outcome == OUTCOME_WRITTEN ? storage_append(seal.chunks, limit) : outcome;
}

enum outcome seal_at_exit(struct thread *thread, struct closing *closing)
{
    struct seal seal;
    enum outcome outcome = write_seal(thread, &seal, storage.live->window_end, MARK_BLOCKS);

    closing->in_region |= seal.in_region && thread->ended_at == MAX_TIME;
    if (outcome == OUTCOME_FAILED && storage.live_is_whole)
        return outcome;
    if (outcome != OUTCOME_WRITTEN) {
        storage_cut_after(outcome, seal.block_start, closing->end);
        outcome = write_seal(thread, &seal, 0, MARK_ALL);
    }
    if (outcome == OUTCOME_NO_ROOM || (outcome == OUTCOME_FAILED && !storage.live_is_whole))
        storage.live->flags |= STATUS_TOTALS_LOST;
    return outcome;
}

void seal_release(struct thread *thread)
{
    struct live_slot *slot = thread->slot;
    const uintptr_t page_mask = (uintptr_t)sysconf(_SC_PAGESIZE) - 1;
    /* The regions stay: workers may yet ask when they joined. */
    const uintptr_t buffers = ((uintptr_t)slot->ops + page_mask) & ~page_mask;

    slot->thread_plus_one = 0;
    slot->worker_in = 0;
    if (was_brief(thread))
        return;
    madvise((void *)buffers, (uintptr_t)slot + LIVE_SLOT_BYTES - buffers, MADV_DONTNEED);
    madvise(thread->workspace, sizeof *thread->workspace, MADV_DONTNEED);
    thread->workspace->compressor = NULL;
}

enum outcome seal_storage(struct thread *any)
{
    struct live_scratch *scratch = &any->workspace->scratch;

    if (storage.settings.keep == KEEP_LAST)
        return segments_gather(scratch->chunks, sizeof scratch->chunks);
    const enum outcome outcome = holes_close(scratch->chunks);

    return outcome == OUTCOME_WRITTEN ? annexes_gather(scratch->chunks, sizeof scratch->chunks)
                                      : outcome;
}
