/*
 * Parallel regions. The runtime's pointers are stale at a region's end, so each thread goes by its
 * own open spans; only a worker's begin reads `parallel_data`, which leads to the description.
 */
#include "events/descriptions.h"
#include "events/notes.h"
#include "events/places.h"
#include "events/runtime.h"

enum { TRAIT_THREADS_SHIFT = 8 };

static _Atomic uint64_t region_ids;
static struct live_region hidden_team = {.traits = NOTE_HIDDEN};

ALWAYS_INLINE void describe(struct live_region *region, uint64_t id, uint32_t site, uint8_t notes)
{
    region->site = site;
    region->traits = (uint64_t)threads_started() << TRAIT_THREADS_SHIFT | notes;
    atomic_store_explicit(&region->id, id, memory_order_relaxed);
    atomic_store_explicit(&region->join, MAX_TIME, memory_order_release);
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

ALWAYS_INLINE void begin_fork(struct thread *thread, ompt_data_t *parallel_data, int flags,
                              const void *address, uint32_t site)
{
    const uint8_t notes = (flags & ompt_parallel_league ? NOTE_LEAGUE : 0) |
                          (flags & ompt_parallel_invoker_program ? NOTE_GCC : 0);
    const uint64_t id = next_id(&thread->constructs.region_ids, &region_ids);
    struct live_region *region = descriptions_take(thread);

    describe(region, id, site, notes);
    parallel_data->ptr = region;
    record_begin_noted(thread, KIND_FORK, NOW, site, ARGUMENTS(id, (uintptr_t)region), notes,
                       (int64_t)address);
}

static NEVER_INLINE void prepare_and_begin_fork(ompt_data_t *parallel_data, int flags,
                                                const void *address)
{
    struct thread *thread = thread_self(ROLE_INITIAL);

    if (!thread) {
        parallel_data->ptr = NULL;
        return;
    }
    if ((!address || range_has(runtime.code, address)) && !(flags & ompt_parallel_league) &&
        skip_runtime_region(thread, parallel_data, address))
        return;
    if (thread->description.role == ROLE_OTHER)
        set_role(thread, ROLE_INITIAL);
    if (sites_may_be_unloaded() && !innermost_parallel(thread))
        sites_look_for_unloads();
    sites_revalidate(thread);
    if (!descriptions_are_at_hand(thread))
        descriptions_find_more(thread);
    begin_fork(thread, parallel_data, flags, address, place_of(thread, address, SITE_REGION));
}

static void on_parallel_begin(ompt_data_t *task_data, const ompt_frame_t *frame,
                              ompt_data_t *parallel_data, unsigned int requested, int flags,
                              const void *address)
{
    struct thread *thread = thread_if_known();
    const uint32_t site = thread ? place_if_recent(thread, address, SITE_REGION) : 0;

    (void)task_data;
    (void)frame;
    (void)requested;
    if (LIKELY(site && descriptions_are_at_hand(thread) && !sites_may_be_unloaded() &&
               thread->description.role != ROLE_OTHER))
        begin_fork(thread, parallel_data, flags, address, site);
    else
        prepare_and_begin_fork(parallel_data, flags, address);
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

static NEVER_INLINE void begin_as_primary(struct thread *thread, struct span *fork, unsigned size)
{
    /* Nobody will ask when a team of one joined, and such regions can nest very deep. */
    if (size == 1) {
        atomic_store_explicit(&description_of(fork)->join, 0, memory_order_relaxed);
        fork->argument[1] = 0;
    }
    thread->descriptions.last_team_size = size;
    begin_part(thread, NOW, fork->site, fork->region.id, 0, size, fork->flags & ~NOTE_TOO_DEEP);
}

/*
 * The runtime ends a worker's part when it next needs the worker. What tells the true end, and the
 * next region, is in the primary's cache: fetched now, it arrives while the runtime fetches its
 * own.
 */
static NEVER_INLINE void leave_as_worker(struct thread *thread)
{
    const struct span *part = innermost_parallel(thread);

    if (!part || (part->flags & (NOTE_WORKER | NOTE_IN_WRAPPER)) != NOTE_WORKER)
        return;
    __builtin_prefetch(thread->worker_in);
    __builtin_prefetch(thread->worker_in + 1);
    thread->has_left_region = true;
}

static void end_as_worker(struct thread *thread)
{
    if (!thread || !thread->has_left_region)
        return;
    const int depth = pairing_find(&thread->open, KIND_PARALLEL, 0);
    const struct span *part = &thread->open.spans[depth];
    int64_t join = live_region_join(thread->worker_in, part->region.id);

    if (join == MAX_TIME)
        join = thread->worker_in->id == part->region.id ? NOW : 0;
    thread->has_left_region = false;
    thread->constructs.context = (uint32_t)part->end;
    record_end(thread, KIND_PARALLEL, depth, join, 0);
}

static NEVER_INLINE void begin_as_worker(const ompt_data_t *parallel_data, unsigned index,
                                         unsigned size)
{
    const struct live_region *region = index > 0 && parallel_data ? parallel_data->ptr : NULL;
    struct thread *thread = thread_if_known();

    end_as_worker(thread);
    if (!region)
        return;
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
    if (UNLIKELY(!thread->worker_in))
        descriptions_note_worker();
    thread->worker_in = region;
    atomic_store_explicit(&thread->slot->region_number, region->number, memory_order_relaxed);
    atomic_store_explicit(&thread->slot->worker_in, id, memory_order_release);
    begin_part(thread, NOW, region->site, id, index, size, (uint8_t)region->traits | NOTE_WORKER);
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
            leave_as_worker(thread);
        return;
    }
    if (thread && record_top(thread)->kind == KIND_FORK)
        begin_as_primary(thread, record_top(thread), size);
    else
        begin_as_worker(parallel_data, index, size);
}

/* One record ends the closing barrier, the thread's part and the region. */
static void on_parallel_end(ompt_data_t *parallel_data, ompt_data_t *task_data, int flags,
                            const void *address)
{
    struct thread *thread = thread_if_known();
    const int depth = thread ? pairing_find(&thread->open, KIND_PARALLEL, 0) : NO_SPAN;

    (void)parallel_data;
    (void)task_data;
    (void)flags;
    (void)address;
    if (depth == NO_SPAN)
        return;
    struct span *part = &thread->open.spans[depth];
    if (UNLIKELY(part->flags & (NOTE_IN_WRAPPER | NOTE_WORKER))) {
        part->flags &= ~NOTE_IN_WRAPPER;
        return;
    }
    if (UNLIKELY(part[-1].kind != KIND_FORK))
        return;
    struct live_region *region = description_of(&part[-1]);

    thread->constructs.context = (uint32_t)part->end;
    record_end_publicly(thread, KIND_FORK, depth - 1, region ? &region->join : NULL);
}

void regions_note_thread_end(void)
{
    end_as_worker(thread_if_known());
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
