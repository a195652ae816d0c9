#include "events/descriptions.h"

static _Atomic unsigned workers;

void descriptions_note_worker(void)
{
    workers++;
}

static bool is_open(const struct live_region *region)
{
    return atomic_load_explicit(&region->join, memory_order_relaxed) == MAX_TIME;
}

/* What is taken during a lap lies behind, so it is enough to ask at the start of each. */
static void start_lap(struct thread *primary)
{
    struct descriptions *ring = &primary->descriptions;

    /* The workers of an open region may have yet to wake, and to say that they are in it. */
    for (size_t i = 0; i < LIVE_REGIONS; i++)
        ring->is_awaited[i] = is_open(&primary->slot->regions[i]);
    /* Usually the last team had every worker. That case must not cost more for a larger team. */
    if (ring->next && ring->last_team_size == workers + 1 && !is_open(ring->next - 1)) {
        ring->is_awaited[ring->next - 1 - primary->slot->regions] = true;
        return;
    }
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        const uint64_t number = thread->slot->region_number;

        if (thread->slot->worker_in && number / LIVE_REGIONS == primary->slot_number)
            ring->is_awaited[number % LIVE_REGIONS] = true;
    }
}

/* Takes the next stretch of free ones from `at` on. False if there is none. */
static bool take_stretch(struct thread *thread, size_t at, bool spares_awaited)
{
    struct descriptions *ring = &thread->descriptions;
    struct live_region *regions = thread->slot->regions;
    size_t end = at;

    for (; end < LIVE_REGIONS; end++) {
        if (!is_open(&regions[end]) && !(spares_awaited && ring->is_awaited[end]))
            regions[end].number = thread->slot_number * LIVE_REGIONS + (uint32_t)end;
        else if (end == at)
            at++;
        else
            break;
    }
    if (at == end)
        return false;
    ring->next = &regions[at];
    ring->end = &regions[end];
    return true;
}

void descriptions_find_more(struct thread *thread)
{
    struct descriptions *ring = &thread->descriptions;
    struct live_region *regions = thread->slot->regions;

    if (ring->next && take_stretch(thread, (size_t)(ring->next - regions), true))
        return;
    start_lap(thread);
    /* If all are needed, one worker must make do with its own last record. */
    if (take_stretch(thread, 0, true))
        return;
    if (!take_stretch(thread, 0, false))
        ring->next = regions;
    ring->end = ring->next + 1;
}
