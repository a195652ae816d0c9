#include "analysis/replay/spans.h"

#include "analysis/replay/charge.h"
#include "analysis/replay/dependences.h"
#include "analysis/replay/idle.h"
#include "analysis/replay/mpi.h"
#include "analysis/replay/mutexes.h"
#include "analysis/replay/off_cpu.h"
#include "analysis/replay/phases.h"
#include "analysis/replay/system_time.h"
#include "format/records.h"

static void grow_frames(struct thread *thread)
{
    const size_t count = (size_t)(thread->frames_end - thread->frames);

    thread->frames = g_renew(struct frame, thread->frames, 2 * count);
    thread->frames_end = thread->frames + 2 * count;
    thread->top = thread->frames + count - 1;
}

ALWAYS_INLINE struct frame *push(struct replay *replay, struct thread *thread, enum kind kind,
                                 const struct span *span)
{
    if (UNLIKELY(thread->top + 1 == thread->frames_end))
        grow_frames(thread);
    struct frame *frame = ++thread->top;

    *frame = (struct frame){.kind = kind,
                            .activity = activity_inside(kind, ACTIVITY_WORK),
                            .is_rigid = frame[-1].is_rigid,
                            .site = ledger_site(replay->ledger, span->site),
                            .member = frame[-1].member,
                            .task = frame[-1].task,
                            .start_ns = replay->now_ns};
    return frame;
}

static void count_run(const struct replay *replay, const struct frame *frame)
{
    frame->site->runs[frame->kind] += replay->is_covered;
}

static void count_team_run(const struct replay *replay, const struct frame *frame)
{
    if (frame->member->index == 0)
        count_run(replay, frame);
}

/* While `*count` is above zero, threads at the barrier wait for this construct. */
static void hold_up_team(const struct replay *replay, struct thread *thread, int *count)
{
    struct team *team = thread->top->member->team;

    team_advance(team, replay->now);
    ++*count;
    team->solo_site = thread->top->site;
    team->solo_lane = thread->profile->lane;
    thread->top->counted_in_team = true;
}

static void begin_worksharing(const struct replay *replay, struct thread *thread,
                              const struct span *span)
{
    struct frame *frame = thread->top;
    struct member *member = frame->member;
    bool is_loop = span->kind == KIND_LOOP;

    count_team_run(replay, frame);
    if (member->index == 0 && replay->is_covered) {
        frame->site->iterations += (double)(is_loop ? span->loop.iterations : span->sections.count);
        frame->site->dynamic_runs += is_loop && span->loop.schedule >= SCHEDULE_DYNAMIC;
        frame->site->guided_runs += is_loop && span->loop.schedule == SCHEDULE_GUIDED;
        if (is_loop && member->team->site)
            frame->site->profile.region = member->team->site->profile.site;
    }
    frame->work_before_ns = thread->spent_ns[CLASS_WORK];
    frame->iterations = is_loop ? span->loop.iterations : 0;
    member->phase.in_construct = true;
    if (!member->phase.construct)
        member->phase.construct = frame->site;
    if (!is_loop && span->sections.count < member->team->size)
        hold_up_team(replay, thread, &member->team->few_sections);
}

static void end_worksharing(const struct thread *thread, const struct frame *frame)
{
    struct member_phase *phase = &frame->member->phase;
    int64_t work_ns = thread->spent_ns[CLASS_WORK] - frame->work_before_ns;

    if (phase->in_construct && work_ns > phase->construct_work_ns) {
        phase->construct = frame->site;
        phase->construct_work_ns = work_ns;
    }
    phase->in_construct = false;
}

/* Of gcc's static loops only the barrier is seen, so all the time before it may be the loop's. */
static void note_orphaned_barrier(struct replay *replay, const struct thread *thread)
{
    if (!process_can_see(replay->process, CAPABILITY_STATIC_LOOPS))
        serial_note_orphan(replay, thread->top->site, 0);
}

static void begin_chunk(const struct replay *replay, struct frame *frame, const struct span *span)
{
    struct site_profile *profile = &frame->site->profile;

    if (UNLIKELY(!profile->chunk_iterations))
        profile->chunk_iterations = histogram_new();
    if (replay->is_covered)
        histogram_add(profile->chunk_iterations, span->chunk.iterations);
    if (frame[-1].start_ns > replay->start_ns)
        site_note_dispatch(frame->site, frame->start_ns - frame[-1].start_ns);
}

/* A wait for tasks that have all finished is just a call into the runtime. */
static void begin_task_wait(struct frame *frame, const struct task_latch *awaited)
{
    const struct team *team = frame->member->team;
    const bool knows_children = frame->task->site && !frame->task->stranger;
    bool may_wait = (awaited && awaited->unfinished > 0) || team->phase.lacks_tasks ||
                    (!knows_children && (team->phase.began_earlier || team->phase.hides_tasks));

    if (!may_wait)
        frame->activity = ACTIVITY_RUNTIME;
    if (team->task_site)
        frame->site = team->task_site;
}

static void begin_taskgroup(struct replay *replay, struct frame *frame)
{
    frame->site = frame[-1].site;
    frame->outer_group = frame->task->group;
    frame->task->group = task_latch_new(replay);
}

static void end_taskgroup(struct replay *replay, const struct frame *frame)
{
    struct task *task = frame->task;

    if (task->group)
        task_latch_wait(replay, task->group, task);
    task_latch_unref(replay, task->group);
    task->group = frame->outer_group;
}

ALWAYS_INLINE void begin_frame(struct replay *replay, struct thread *thread, enum kind kind,
                               const struct span *span)
{
    struct frame *frame = push(replay, thread, kind, span);

    switch (kind) {
    case KIND_FORK:
        team_fork(replay, thread, frame, span->region.id);
        break;
    case KIND_PARALLEL:
        team_enter(replay, thread, frame, span);
        count_team_run(replay, frame);
        break;
    case KIND_BARRIER:
        count_team_run(replay, frame);
        if (UNLIKELY(!replay->active.tail))
            note_orphaned_barrier(replay, thread);
        phase_arrive(replay, thread, span);
        break;
    case KIND_LOOP:
    case KIND_SECTIONS:
        begin_worksharing(replay, thread, span);
        break;
    case KIND_CHUNK:
        begin_chunk(replay, frame, span);
        break;
    case KIND_SECTION:
        frame->member->phase.had_section = true;
        floor_begin_solo(frame);
        break;
    case KIND_SINGLE:
    case KIND_MASKED:
        count_run(replay, frame);
        hold_up_team(replay, thread, &frame->member->team->solos);
        floor_begin_solo(frame);
        break;
    case KIND_CRITICAL:
    case KIND_ORDERED:
        count_run(replay, frame);
        mutex_request(replay, thread, span);
        break;
    case KIND_TASK:
        task_begin(replay, thread, span);
        break;
    case KIND_TASKWAIT:
        count_run(replay, frame);
        thread->just_created = false;
        begin_task_wait(frame, frame->task->children);
        break;
    case KIND_TASKGROUP:
        count_run(replay, frame);
        begin_taskgroup(replay, frame);
        break;
    case KIND_TASKGROUP_WAIT:
        begin_task_wait(frame, frame->task->group);
        break;
    case KIND_MPI:
        count_run(replay, frame);
        mpi_begin(replay, thread);
        break;
    case KIND_FLUSH:
        frame->site = frame[-1].site;
        break;
    default:
        count_run(replay, frame);
        break;
    }
}

ALWAYS_INLINE void end_frame(struct replay *replay, struct thread *thread, enum kind kind,
                             const struct span *span)
{
    if (kind == KIND_BARRIER)
        phase_depart(replay, thread, span);

    struct frame *frame = thread->top--;
    struct team *team = frame->member->team;

    /* These may end a phase, which looks at every member's thread. */
    if (kind == KIND_PARALLEL || kind == KIND_TASK)
        thread_refresh(replay, thread);
    if (frame->counted_in_team) {
        team_advance(team, replay->now);
        if (kind == KIND_SECTIONS)
            team->few_sections--;
        else
            team->solos--;
    }
    switch (kind) {
    case KIND_FORK:
        team_join(replay, frame);
        break;
    case KIND_PARALLEL:
        team_leave(replay, frame, span);
        break;
    case KIND_LOOP:
    case KIND_SECTIONS:
        end_worksharing(thread, frame);
        floor_end_loop(replay, thread, frame);
        if (UNLIKELY(!replay->active.tail))
            serial_note_orphan(replay, frame->site, frame->start_ns);
        break;
    case KIND_SECTION:
    case KIND_SINGLE:
    case KIND_MASKED:
        floor_end_solo(frame);
        break;
    case KIND_TASK:
        task_end(replay, thread, frame, span);
        break;
    case KIND_TASKWAIT:
        if (!frame->has_dependences)
            task_join_children(replay, frame->task);
        break;
    case KIND_TASKGROUP:
        end_taskgroup(replay, frame);
        break;
    default:
        break;
    }
}

ALWAYS_INLINE void begin(struct replay *replay, struct thread *thread, enum kind kind,
                         const struct span *span)
{
    if (kind == KIND_LOCK) {
        ledger_site(replay->ledger, span->site)->runs[KIND_LOCK] += replay->is_covered;
        mutex_request(replay, thread, span);
    } else if (!kind_has(kind, TRAIT_FLOATS)) {
        begin_frame(replay, thread, kind, span);
    }
}

ALWAYS_INLINE void profile_span(struct replay *replay, const struct thread *thread, enum kind kind,
                                const struct span *span)
{
    const int64_t start_ns =
        CLAMP(span->start, replay->excerpt.resumes ? replay->excerpt.earliest_ns : replay->start_ns,
              replay->now_ns);
    const double measure_ns =
        span_measure_ns(kind, start_ns, replay->now_ns, (int64_t)span->argument[1],
                        span_is_leaf(span, thread->nested_end_ns));

    struct histogram *durations =
        site_add_span(ledger_site(replay->ledger, span->site), kind,
                      instance_until_now(replay, thread, start_ns), measure_ns);

    if (kind == KIND_TASK)
        task_add_stretch(thread->top->task, durations, replay->now_ns - start_ns);
    else
        histogram_add(durations, (uint64_t)(replay->now_ns - start_ns));
}

ALWAYS_INLINE void end(struct replay *replay, struct thread *thread, enum kind kind,
                       const struct span *span)
{
    if (kind == KIND_USER) {
        if (thread->profile->lane->role == ROLE_INITIAL)
            serial_note_name(replay, span);
        return;
    }
    if (replay->is_covered && !replay->has_broken_off &&
        (kind_has(kind, TRAIT_LISTED) || kind == KIND_SECTIONS))
        profile_span(replay, thread, kind, span);
    if (kind_runs_or_awaits_tasks(kind))
        thread->nested_end_ns = replay->now_ns;
    if (kind_has(kind, TRAIT_MUTEX))
        mutex_release(replay, thread, span);
    if (!kind_has(kind, TRAIT_FLOATS) && thread->top > thread->frames)
        end_frame(replay, thread, kind, span);
}

ALWAYS_INLINE void instant(struct replay *replay, struct thread *thread, enum kind kind,
                           const struct span *span)
{
    if (kind == KIND_TASK_CREATE)
        task_create(replay, thread, span);
    else if (kind == KIND_DEPENDENCE)
        dependence_add(replay, thread, span);
    else if (kind == KIND_TASK_DONE)
        task_done(replay, span->task.id);
    else if (kind == KIND_SINGLE)
        floor_note_endless_single(thread, trace_site(replay->ledger->trace, span->site));
}

/* These come just before the record that they belong to, and leave the thread as it is. */
static void note_scheduler(struct replay *replay, struct thread *thread, const struct span *span)
{
    struct thread_profile *profile = thread->profile;

    if (span->kind == KIND_SCHED_STATS) {
        off_cpu_read(replay, thread, span);
    } else if (span->kind == KIND_USAGE) {
        system_time_take_usage(replay, thread, span);
    } else if (span->kind == KIND_SLEEPS) {
        thread->period.sleeps += (double)span->sleeps.count;
        profile->sleeps += replay->is_covered ? (double)span->sleeps.count : 0;
    } else if (span->kind == KIND_CPU) {
        int cpu = (int)MIN(span->cpu.number, INT32_MAX);

        profile->migrations += replay->is_covered && profile->cpu >= 0 && profile->cpu != cpu;
        profile->cpu = cpu;
        if (!(span->flags & SPAN_BEGAN_EARLIER))
            off_cpu_begin(replay, thread);
    }
}

/* Whether the thread really wrote a record at this time. */
ALWAYS_INLINE bool is_recorded(const struct thread *thread, enum edge edge, enum kind kind,
                               const struct span *span)
{
    /* These read no clock, which is most of what a record costs. */
    if (kind == KIND_ENVELOPE || kind == KIND_TRANSFER)
        return false;
    if (edge != EDGE_END)
        return !(span->flags & SPAN_BEGAN_EARLIER);
    if (kind_has(kind, TRAIT_STEP) || (span->flags & (SPAN_GOES_ON | SPAN_UNFINISHED)))
        return false;
    /* A worker sleeps through the end of a region. */
    bool ends_region =
        kind == KIND_PARALLEL || (kind == KIND_BARRIER && span->barrier.type == BARRIER_CLOSING);
    return !ends_region || thread->top->member->index == 0;
}

ALWAYS_INLINE void step(struct replay *replay, struct thread *thread, enum edge edge,
                        enum kind kind, const struct span *span)
{
    if (edge == EDGE_INSTANT && kind_has(kind, TRAIT_KERNEL)) {
        note_scheduler(replay, thread, span);
        return;
    }
    thread_settle(replay, thread);
    if (is_recorded(thread, edge, kind, span) && replay->is_covered) {
        thread->last_record = replay->now;
        thread->debt_ps += replay->process->record_cost_ps;
    }
    if (kind_has(kind, TRAIT_MUTEX) && edge == EDGE_ACQUIRED)
        mutex_acquire(replay, thread, span);
    if (UNLIKELY(thread->awaited) && kind != KIND_FLUSH)
        mutex_stop_waiting(replay, thread);
    if (edge == EDGE_BEGIN)
        begin(replay, thread, kind, span);
    else if (edge == EDGE_END)
        end(replay, thread, kind, span);
    else if (edge == EDGE_INSTANT)
        instant(replay, thread, kind, span);
    thread_refresh(replay, thread);
}

/* A copy of `step` for each edge and kind: the others' code folds away, and its branches repeat. */
#define DEFINE(edge, kind)                                                                         \
    static void step_##edge##_##kind(struct replay *replay, struct thread *thread,                 \
                                     const struct span *span)                                      \
    {                                                                                              \
        step(replay, thread, edge, kind, span);                                                    \
    }
#define X(constant, ...) FOR_EACH_EDGE(DEFINE, KIND_##constant)
FOR_EACH_KIND(X)
#undef X

replay_stepper *const REPLAY_STEPS[KIND_COUNT][EDGE_ACQUIRED + 1] = {
#define ENTRY(edge, kind) [kind][edge] = step_##edge##_##kind,
#define X(constant, ...) FOR_EACH_EDGE(ENTRY, KIND_##constant)
    FOR_EACH_KIND(X)
#undef X
};
