/*
 * libgomp makes a taskloop's tasks without a word, and all share one header but for their bounds.
 * So we divide the loop as it does, record the creations beforehand, and know a task by its start.
 */
#include "sources/gomp/loops.h"
#include "sources/gomp/task_data.h"

/* libgomp runs all of a loop's tasks at once, on the thread that meets it, if there are more. */
enum { MOST_QUEUED_PER_THREAD = 64 };

/* The first `longer` tasks have one iteration more than `each`. */
struct division {
    uint64_t tasks;
    uint64_t each;
    uint64_t longer;
};

struct loop_header {
    uint64_t bounds[2];
    void *reductions;
    body_function *body;
    uint64_t first_handle; /* 0 if each task is to be created as it starts */
    uint64_t start;
    int64_t step;
    struct division division;
    uint32_t offset;
    uint32_t site;
    unsigned traits;
};

struct taskloop_call {
    body_function *body;
    struct task_data given;
    unsigned flags;
    uint64_t amount; /* a grainsize, a number of tasks, or 0 */
    int priority;
    struct iteration_space space;
};

typedef void taskloop_function(body_function *body, void *data, copy_function *copy, long size,
                               long alignment, unsigned flags, uint64_t amount, int priority,
                               uint64_t start, uint64_t end, uint64_t step);

static struct division divide(const struct taskloop_call *loop, uint64_t team_size)
{
    const uint64_t iterations = space_iterations(&loop->space);
    uint64_t tasks = loop->amount ? loop->amount : team_size;

    if (loop->flags & GOMP_GRAINSIZE && loop->amount > 0) {
        if (loop->flags & GOMP_STRICT)
            return (struct division){(iterations - 1) / loop->amount + 1, loop->amount, 0};
        tasks = iterations / loop->amount;
    }
    tasks = tasks == 0 ? 1 : tasks > iterations ? iterations : tasks;
    return (struct division){tasks, iterations / tasks, iterations % tasks};
}

static uint64_t index_of(const struct loop_header *task)
{
    const struct division *division = &task->division;
    const uint64_t before = task->step > 0
                                ? (task->bounds[0] - task->start) / (uint64_t)task->step
                                : (task->start - task->bounds[0]) / (0 - (uint64_t)task->step);
    const uint64_t in_longer = division->longer * (division->each + 1);

    return before < in_longer ? before / (division->each + 1)
                              : division->longer + (before - in_longer) / division->each;
}

static void run_task(void *argument)
{
    const struct loop_header *task = argument;
    char *data = (char *)argument + task->offset;
    struct thread *thread = thread_if_known();

    if (thread && UNLIKELY(held_is_pending(thread)))
        held_release(thread);
    if (thread && task->first_handle) {
        task_begin(thread, task_handle_at(task->first_handle, index_of(task)));
    } else if (thread) {
        const uint64_t handle = task_handles(thread, task->site, 1);

        task_create(thread, NOW, handle, task->traits);
        task_begin(thread, handle);
    }
    memcpy(data, task->bounds, sizeof task->bounds);
    task->body(data);
    task_finish(TASK_COMPLETE);
}

static void copy_task(void *to, void *from)
{
    const struct loop_header *task = from;

    task_data_copy(to, from, sizeof *task, task->offset);
}

static NEVER_INLINE void run_loop(struct call call, taskloop_function *real,
                                  const struct taskloop_call *loop, const void *caller)
{
    struct thread *thread = call.thread;
    const uint32_t offset = task_data_offset(&loop->given, sizeof(struct loop_header));
    const struct task_data packed = task_data_pack(
        &loop->given, alloca(task_data_room(&loop->given, offset)), offset, copy_task);
    const uint64_t team_size = (uint64_t)call.runtime->team_size();
    const bool is_undeferred = task_is_undeferred(call.runtime, loop->flags & GOMP_IF, loop->flags);
    const bool has_group = !(loop->flags & GOMP_NOGROUP);
    struct loop_header *task = packed.data;

    *task = (struct loop_header){
        .reductions = loop->flags & GOMP_REDUCTION ? ((void **)loop->given.data)[2] : NULL,
        .body = loop->body,
        .start = loop->space.start,
        .step = (int64_t)loop->space.step,
        .division = divide(loop, team_size),
        .offset = offset,
        .site = call_site_of_body(thread, (const void *)(uintptr_t)loop->body, caller, SITE_TASK),
        .traits = TASK_OF_LOOP | (is_undeferred ? TASK_UNDEFERRED : 0) |
                  (loop->flags & GOMP_UNTIED ? TASK_UNTIED : 0),
    };
    if (has_group)
        append_begin(thread, KIND_TASKGROUP, task->site, ARGUMENTS(0));
    if (!is_undeferred && task->division.tasks <= MOST_QUEUED_PER_THREAD * team_size)
        task->first_handle = task_handles(thread, task->site, task->division.tasks);
    for (uint64_t i = 0; task->first_handle && i < task->division.tasks; i++)
        task_create(thread, 0, task_handle_at(task->first_handle, i), task->traits);
    if (has_group)
        append_begin(thread, KIND_TASKGROUP_WAIT, 0, ARGUMENTS(0));
    real(run_task, task, packed.copy, packed.size, packed.alignment, loop->flags, loop->amount,
         loop->priority, loop->space.start, loop->space.end, loop->space.step);
    if (has_group && thread == thread_if_known())
        append_end_innermost(thread, KIND_TASKGROUP);
}

#define TASKLOOP(name, iteration_space)                                                            \
    WRAPPER(void, name, body_function *body, void *data, copy_function *copy, long size,           \
            long alignment, unsigned flags, uint64_t amount, int priority, uint64_t start,         \
            uint64_t end, uint64_t step)                                                           \
    {                                                                                              \
        const struct call call = route_call((const void *)(uintptr_t)body);                        \
                                                                                                   \
        if (!call.thread || (iteration_space).is_empty) {                                          \
            REAL(call.runtime, name)                                                               \
            (body, data, copy, size, alignment, flags, amount, priority, start, end, step);        \
            return;                                                                                \
        }                                                                                          \
        const struct taskloop_call loop = {                                                        \
            body, {data, copy, size, alignment}, flags, amount, priority, iteration_space};        \
        run_loop(call, REAL(call.runtime, name), &loop, CALLER);                                   \
    }

TASKLOOP(GOMP_taskloop, space_signed((long)start, (long)end, (long)step))
TASKLOOP(GOMP_taskloop_ull, space_unsigned(flags &GOMP_COUNTS_UP, start, end, step))
