/*
 * Parallel regions. The runtime's pointers are stale at a region's end, so each thread goes by its
 * own open spans; only a worker's begin reads `parallel_data`, which leads to the description.
 */
#include "events/notes.h"
#include "events/places.h"
#include "events/runtime.h"

enum { TRAIT_THREADS_SHIFT = 8 };

static _Atomic uint64_t region_ids;
static struct live_region hidden_team = {.traits = NOTE_HIDDEN};

/* A worker left out of later teams still needs its last region. Asked once per LIVE_REGIONS. */
static void find_pinned_regions(struct thread *primary)
{
    memset(primary->pinned_regions, 0, sizeof primary->pinned_regions);
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        const uint64_t number = thread->slot->region_number;

        if (thread->slot->worker_in && number / LIVE_REGIONS == primary->slot_number)
            primary->pinned_regions[number % LIVE_REGIONS / 64] |= UINT64_C(1) << number % 64;
    }
}

static struct live_region *take_description(struct thread *thread)
{
    for (int tried = 0;; tried++) {
        const unsigned index = thread->next_region++ % LIVE_REGIONS;
        struct live_region *region = &thread->slot->regions[index];

        if (UNLIKELY(index == 0))
            find_pinned_regions(thread);
        const bool is_pinned = thread->pinned_regions[index / 64] >> index % 64 & 1;
        const bool is_open = atomic_load_explicit(&region->join, memory_order_relaxed) == MAX_TIME;
        /* If all are needed, one worker must make do with its own last record. */
        if (LIKELY(!is_open && (!is_pinned || tried >= LIVE_REGIONS)) ||
            tried == 2 * LIVE_REGIONS) {
            region->number = thread->slot_number * LIVE_REGIONS + index;
            return region;
        }
    }
}

static void set_role(struct thread *thread, enum thread_role role)
{
    thread->description.role = role;
    thread_redescribe(thread);
}

/* The runtime's own regions have no address in the program. True if this is one. */
static bool skip_runtime_region(struct thread *thread, ompt_data_t *parallel_data,
                                const void *address)
{
    struct span *around = record_innermost(thread);

    if (!around && range_has(runtime.code, address)) {
        set_role(thread, ROLE_HELPER);
        parallel_data->ptr = &hidden_team;
        return true;
    }
    if (around && around->kind == KIND_PARALLEL &&
        (around->flags & (NOTE_LEAGUE | NOTE_IN_WRAPPER)) == NOTE_LEAGUE) {
        around->flags |= NOTE_IN_WRAPPER;
        parallel_data->ptr = NULL;
        return true;
    }
    return false;
}

static void on_parallel_begin(ompt_data_t *task_data, const ompt_frame_t *frame,
                              ompt_data_t *parallel_data, unsigned int requested, int flags,
                              const void *address)
{
    struct thread *thread = thread_self(ROLE_INITIAL);

    (void)task_data;
    (void)frame;
    (void)requested;
    if (!thread) {
        parallel_data->ptr = NULL;
        return;
    }
    if (UNLIKELY(!address || range_has(runtime.code, address)) && !(flags & ompt_parallel_league) &&
        skip_runtime_region(thread, parallel_data, address))
        return;
    if (UNLIKELY(thread->description.role == ROLE_OTHER))
        set_role(thread, ROLE_INITIAL);
    if (UNLIKELY(atomic_load_explicit(&site_watch.is_needed, memory_order_relaxed)) &&
        !innermost_parallel(thread))
        sites_look_for_unloads();
    sites_revalidate(thread);

    const uint8_t notes = (flags & ompt_parallel_league ? NOTE_LEAGUE : 0) |
                          (flags & ompt_parallel_invoker_program ? NOTE_GCC : 0);
    const uint64_t id = next_id(&thread->constructs.region_ids, &region_ids);
    struct live_region *region = take_description(thread);

    region->site = place_of_body(thread, address, SITE_REGION);
    region->traits = (uint64_t)threads_started() << TRAIT_THREADS_SHIFT | notes;
    atomic_store_explicit(&region->id, id, memory_order_relaxed);
    atomic_store_explicit(&region->join, MAX_TIME, memory_order_release);
    parallel_data->ptr = region;
    record_begin_noted(thread, KIND_FORK, NOW, region->site, ARGUMENTS(id, (uintptr_t)region),
                       notes, (int64_t)address);
}

ALWAYS_INLINE void begin_part(struct thread *thread, int64_t time, uint32_t site, uint64_t id,
                              unsigned index, unsigned size, uint8_t notes)
{
    const uint32_t context = thread->constructs.context;

    if (UNLIKELY(recorder.wants_stacks))
        thread->constructs.context = site;
    record_begin_noted(thread, KIND_PARALLEL, time, site, ARGUMENTS(id, index, size), notes,
                       context);
}

static void begin_as_primary(struct thread *thread, struct span *fork, unsigned size)
{
    /* Nobody will ask when a team of one joined, and such regions can nest very deep. */
    if (size == 1) {
        atomic_store_explicit(&((struct live_region *)fork->argument[1])->join, 0,
                              memory_order_relaxed);
        fork->argument[1] = 0;
    }
    begin_part(thread, NOW, fork->site, fork->region.id, 0, size, fork->flags & ~NOTE_TOO_DEEP);
}

static void begin_as_worker(const ompt_data_t *parallel_data, unsigned index, unsigned size)
{
    const struct live_region *region = parallel_data->ptr;
    struct thread *thread = thread_if_known();

    if (UNLIKELY(region->traits & NOTE_HIDDEN)) {
        thread_self(ROLE_HELPER);
        return;
    }
    if (UNLIKELY(!thread))
        thread =
            thread_attach(ROLE_WORKER, thread_order(region->traits >> TRAIT_THREADS_SHIFT, index));
    if (!thread)
        return;
    const uint64_t id = atomic_load_explicit(&region->id, memory_order_relaxed);
    sites_revalidate(thread);
    thread->worker_in = region;
    thread->team_data = parallel_data;
    atomic_store_explicit(&thread->slot->region_number, region->number, memory_order_relaxed);
    atomic_store_explicit(&thread->slot->worker_in, id, memory_order_release);
    begin_part(thread, NOW, region->site, id, index, size, (uint8_t)region->traits | NOTE_WORKER);
}

/* This comes when the worker is next needed, which may be much later. */
static void end_as_worker(struct thread *thread)
{
    const struct span *part = innermost_parallel(thread);

    if (!part || (part->flags & (NOTE_WORKER | NOTE_IN_WRAPPER)) != NOTE_WORKER)
        return;
    /* The next region's begin is about to need two more of the primary's cache lines. */
    __builtin_prefetch(thread->team_data);
    __builtin_prefetch(thread->worker_in + 1);
    int64_t join = live_region_join(thread->worker_in, part->region.id);
    if (join == MAX_TIME)
        join = thread->worker_in->id == part->region.id ? NOW : 0;
    thread->constructs.context = (uint32_t)part->end;
    record_end(thread, KIND_PARALLEL, (int)(part - thread->open.spans), join, 0);
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel_data,
                             ompt_data_t *task_data, unsigned int size, unsigned int index,
                             int flags)
{
    struct thread *thread = thread_if_known();

    (void)task_data; /* a value in it would abort a later `taskwait depend` */
    (void)flags;
    if (endpoint != ompt_scope_begin) {
        if (thread && thread->worker_in)
            end_as_worker(thread);
        return;
    }
    struct span *fork = thread ? record_innermost(thread) : NULL;
    if (fork && fork->kind == KIND_FORK)
        begin_as_primary(thread, fork, size);
    else if (index > 0 && parallel_data && parallel_data->ptr)
        begin_as_worker(parallel_data, index, size);
}

/* One record ends the closing barrier, the thread's part and the region. */
static void on_parallel_end(ompt_data_t *parallel_data, ompt_data_t *task_data, int flags,
                            const void *address)
{
    struct thread *thread = thread_if_known();
    struct span *part = thread ? innermost_parallel(thread) : NULL;

    (void)parallel_data;
    (void)task_data;
    (void)flags;
    (void)address;
    if (!part)
        return;
    if (UNLIKELY(part->flags & (NOTE_IN_WRAPPER | NOTE_WORKER))) {
        part->flags &= ~NOTE_IN_WRAPPER;
        return;
    }
    const int fork = pairing_find(&thread->open, KIND_FORK, 0);
    if (fork == NO_SPAN)
        return;
    struct live_region *region = (struct live_region *)thread->open.spans[fork].argument[1];
    const int64_t join = thread->unrecorded > 0 ? clock_now() : record_time(thread, NOW);

    if (region)
        atomic_store_explicit(&region->join, join, memory_order_release);
    thread->constructs.context = (uint32_t)part->end;
    record_end(thread, KIND_FORK, fork, join, 0);
}

void regions_listen(void)
{
    struct thread *thread = thread_if_known();

    if (thread->description.role == ROLE_OTHER)
        set_role(thread, ROLE_INITIAL);
    (void)LISTEN(ompt_callback_parallel_begin, ompt_callback_parallel_begin_t, on_parallel_begin);
    (void)LISTEN(ompt_callback_parallel_end, ompt_callback_parallel_end_t, on_parallel_end);
    (void)LISTEN(ompt_callback_implicit_task, ompt_callback_implicit_task_t, on_implicit_task);
}
