/*
 * Explicit tasks. A task's data holds its handle. The data of implicit tasks and of dependent waits
 * stays 0, as the runtime demands.
 */
#include "constructs/task.h"
#include "sources/ompt/addresses.h"
#include "sources/ompt/runtime.h"
#include "sources/ompt/worksharing.h"

/* Not in the header of libomp 14. */
enum { DEPENDENCE_OUT_ALL_MEMORY = 34, DEPENDENCE_INOUT_ALL_MEMORY };

/* Until there is an untied task, a switch can only start a new one. */
static struct {
    _Alignas(CACHE_LINE_BYTES) atomic_bool was_seen;
} untied;

ALWAYS_INLINE uint64_t id_of(const ompt_data_t *task)
{
    return task ? task_id(task->value) : 0;
}

void tasks_note_taskloop(struct thread *thread, bool begins, const void *address)
{
    struct libomp_state *state = &thread->libomp;

    if (!begins)
        state->taskloop_count -= state->taskloop_count > 0;
    else
        state->taskloops[state->taskloop_count++ % TASKLOOP_NESTING] =
            (struct taskloop){thread->open.depth, address_site(thread, address, SITE_TASK)};
}

/*
 * The runtime creates a taskloop's tasks itself: in the loop, and in tasks that split it
 * further. 0 if it is no such task.
 */
static uint32_t site_of_taskloop(struct thread *thread, int flags)
{
    const struct libomp_state *state = &thread->libomp;
    const struct taskloop *loop = &state->taskloops[(state->taskloop_count - 1) % TASKLOOP_NESTING];
    const struct span *running = thread_innermost_span(thread);

    if (state->taskloop_count > 0 && loop->depth == thread->open.depth)
        return loop->site;
    if (running && running->kind == KIND_TASK && !(flags & ompt_task_undeferred))
        return running->site;
    return 0;
}

ALWAYS_INLINE void create(struct thread *thread, ompt_data_t *task, uint32_t site, int flags,
                          int has_dependences, bool is_of_loop)
{
    const uint64_t handle = task_handles(thread, site, 1);
    const unsigned traits = (flags & ompt_task_undeferred ? TASK_UNDEFERRED : 0) |
                            (flags & ompt_task_untied ? TASK_UNTIED : 0) |
                            (has_dependences ? TASK_DEPENDENT : 0) |
                            (is_of_loop ? TASK_OF_LOOP : 0);

    task->value = handle;
    task_create(thread, NOW, handle, traits);
}

static NEVER_INLINE void create_unusually(ompt_data_t *task, int flags, int has_dependences,
                                          const void *address)
{
    struct thread *thread = thread_self(ROLE_INITIAL);

    if (!thread || flags & ompt_task_initial)
        return;
    if (flags & ompt_task_taskwait) {
        address_begin(thread, KIND_TASKWAIT, address, 0);
        return;
    }
    if (flags & ompt_task_untied && !untied.was_seen)
        untied.was_seen = true;

    const uint32_t loop = range_has(runtime.code, address) ? site_of_taskloop(thread, flags) : 0;

    create(thread, task, loop ? loop : address_site(thread, address, SITE_TASK), flags,
           has_dependences, loop != 0);
}

static void on_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task, int flags,
                      int has_dependences, const void *address)
{
    struct thread *thread = thread_if_known();
    const uint32_t site = thread ? call_site_if_recent(thread, address, SITE_TASK) : 0;

    (void)parent;
    (void)frame;
    if (LIKELY(site && !(flags & (ompt_task_initial | ompt_task_taskwait | ompt_task_untied))))
        create(thread, task, site, flags, has_dependences, false);
    else
        create_unusually(task, flags, has_dependences, address);
}

/* False for the iterations of a doacross loop, which come the same way. */
static bool translate(int type, enum dependence_type *translated)
{
    switch (type) {
    case ompt_dependence_type_in:
        *translated = DEPENDENCE_IN;
        return true;
    case ompt_dependence_type_out:
    case ompt_dependence_type_inout:
        *translated = DEPENDENCE_INOUT;
        return true;
    case ompt_dependence_type_mutexinoutset:
        *translated = DEPENDENCE_MUTEXINOUTSET;
        return true;
    case ompt_dependence_type_inoutset:
        *translated = DEPENDENCE_INOUTSET;
        return true;
    case DEPENDENCE_OUT_ALL_MEMORY:
    case DEPENDENCE_INOUT_ALL_MEMORY:
        *translated = DEPENDENCE_ALL_MEMORY;
        return true;
    default:
        return false;
    }
}

static void on_dependences(ompt_data_t *task, const ompt_dependence_t *list, int count)
{
    struct thread *thread = thread_if_known();
    enum dependence_type type = DEPENDENCE_IN;

    (void)task;
    for (int i = 0; thread && i < count; i++)
        if (translate(list[i].dependence_type, &type))
            task_depend(thread, list[i].variable.value, type);
}

ALWAYS_INLINE uint64_t id_at(const struct thread *thread, int depth)
{
    return depth == NO_SPAN ? 0 : thread->open.spans[depth].task.id;
}

/* The task beneath the one at `depth`, in the same region. */
static int task_beneath(const struct thread *thread, int depth)
{
    while (--depth >= 0 && thread->open.spans[depth].kind != KIND_PARALLEL)
        if (thread->open.spans[depth].kind == KIND_TASK)
            return depth;
    return NO_SPAN;
}

/*
 * The last part of an untied task can return without a word. So if the runtime speaks of a task
 * beneath the one that seems to run, those above it have stopped. Returns the one that runs.
 */
static int catch_up(struct thread *thread, int running, uint64_t spoken_of)
{
    int found = running;

    while (found != NO_SPAN && id_at(thread, found) != spoken_of)
        found = task_beneath(thread, found);
    if (id_at(thread, found) != spoken_of)
        return running;
    for (; running != found; running = thread_find_span(thread, KIND_TASK))
        append_end_at_depth(thread, running);
    return found;
}

static void switch_task(struct thread *thread, const ompt_data_t *prior, const ompt_data_t *next)
{
    int running = thread_find_span(thread, KIND_TASK);

    if (UNLIKELY(id_at(thread, running) != id_of(prior)))
        running = catch_up(thread, running, id_of(prior));
    if (id_of(next) == id_at(thread, running))
        return;
    /* An untied task that gives way goes back to the task that it interrupted. */
    if (running != NO_SPAN && id_of(next) == id_at(thread, task_beneath(thread, running)))
        append_end_at_depth(thread, running);
    else if (id_of(next))
        task_begin(thread, next->value);
}

static void finish_task(struct thread *thread, uint64_t id, enum task_status status)
{
    int running = thread_find_span(thread, KIND_TASK);

    if (UNLIKELY(id_at(thread, running) != id))
        running = catch_up(thread, running, id);
    if (LIKELY(id_at(thread, running) == id))
        task_end(thread, running, status);
    else if (status == TASK_COMPLETE) /* discarded unstarted, or its last part ran elsewhere */
        task_done(thread, id);
}

static NEVER_INLINE void schedule_unusually(ompt_data_t *prior, ompt_task_status_t status,
                                            ompt_data_t *next)
{
    struct thread *thread = thread_self(ROLE_OTHER);

    if (!thread)
        return;
    if (status == ompt_task_switch || status == ompt_task_yield)
        switch_task(thread, prior, next);
    else if (status == ompt_taskwait_complete)
        append_end_if_open(thread, KIND_TASKWAIT);
    else if (!id_of(prior) || status == ompt_task_early_fulfill)
        return;
    else if (status == ompt_task_late_fulfill)
        task_done(thread, id_of(prior));
    else
        finish_task(thread, id_of(prior),
                    status == ompt_task_detach ? TASK_DETACHED : TASK_COMPLETE);
}

ALWAYS_INLINE bool is_innermost(const struct thread *thread, const ompt_data_t *task)
{
    return thread_top_span(thread)->kind == KIND_TASK &&
           thread_top_span(thread)->task.id == id_of(task);
}

static void on_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    struct thread *thread = thread_if_known();

    if (thread && status == ompt_task_complete && LIKELY(is_innermost(thread, prior)))
        task_end(thread, thread->open.depth - 1, TASK_COMPLETE);
    else if (LIKELY(thread && status == ompt_task_switch && id_of(next) &&
                    !atomic_load_explicit(&untied.was_seen, memory_order_relaxed)))
        task_begin(thread, next->value);
    else
        schedule_unusually(prior, status, next);
}

void tasks_listen(void)
{
    (void)LISTEN(ompt_callback_task_create, ompt_callback_task_create_t, on_create);
    (void)LISTEN(ompt_callback_dependences, ompt_callback_dependences_t, on_dependences);
    (void)LISTEN(ompt_callback_task_schedule, ompt_callback_task_schedule_t, on_schedule);
}
