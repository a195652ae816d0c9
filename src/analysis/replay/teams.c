#include "analysis/replay/teams.h"

#include "analysis/replay/charge.h"
#include "analysis/replay/idle.h"
#include "analysis/replay/off_cpu.h"
#include "analysis/replay/phases.h"

static struct team *team_new(struct replay *replay, const struct thread *thread,
                             struct site_ledger *site)
{
    struct team *team = pool_take_zeroed(&replay->pools[TEAM_POOL], sizeof *team);

    team->references = 1;
    team->share = 1;
    team->primary_start_ns = INT64_MAX;
    team->outermost = true;
    team->site = site;
    team->instance = instance_until_now(replay, thread, replay->now_ns);
    team->link.data = team;
    team->start = team->clocks_read = team->phase.start = replay->now;
    team->phase.start_ns = replay->now_ns;
    return team;
}

void team_unref(struct replay *replay, struct team *team)
{
    if (--team->references == 0)
        pool_give(&replay->pools[TEAM_POOL], team);
}

static struct team *find_or_start(struct replay *replay, const struct thread *thread,
                                  struct site_ledger *site, uint64_t id)
{
    struct team *team = id_table_find(&replay->teams, id);

    if (team)
        return team;
    idle_settle(replay);
    if (!replay->active.tail)
        serial_end(replay, site->profile.site->index);
    team = team_new(replay, thread, site);
    team->id = id;
    id_table_insert(&replay->teams, id, team);
    g_queue_push_tail_link(&replay->active, &team->link);
    return team;
}

static void set_awaited(struct replay *replay, struct team *team, unsigned awaited)
{
    replay->awaited = replay->awaited - team->awaited + awaited;
    team->awaited = awaited;
}

static void end_if_deserted(struct replay *replay, struct team *team)
{
    struct site_ledger *site = team->site;

    if (team->present > 0 || team->forks > 0)
        return;
    idle_settle(replay);
    set_awaited(replay, team, 0);
    id_table_remove(&replay->teams, team->id);
    g_queue_unlink(&replay->active, &team->link);
    if (!replay->active.tail)
        serial_begin(replay, site->profile.site->index);

    team->instance.end_ns = replay->now_ns;
    site_blame(site, CLASS_LIMITED, team->outside_ns, replay->share);
    loss_offer(&site->losses[CAUSE_LIMITED], team->outside_ns, team->instance);
    site->last_team_share = team->share;
    site->team_runs++;
    site->nested_runs += !team->outermost;
    site->team_threads += team->size;
    site->grains += (double)team->phases * team->size;
    site->grain_work_ns += (double)team->work_ns;
    team_unref(replay, team);
}

void team_fork(struct replay *replay, struct thread *thread, struct frame *frame, uint64_t id)
{
    struct team *team = find_or_start(replay, thread, frame->site, id);
    struct team *around = frame->member->team;

    team->forks++;
    team->alone_tracer_ns -= thread->spent_ns[CLASS_TRACER];
    team->outermost = frame->member == thread->frames[0].member && !frame->task->site;
    /* Or the tasks that helpers ran for serial code would be on this region's path. */
    if (UNLIKELY(around->phase.helpers_work_ns > 0) && team->outermost && around->unfinished == 0)
        phase_end(replay, around);
    team->instance.lane = thread->profile->lane;
    team->launch.runtime_before_ns = thread->spent_ns[CLASS_RUNTIME];
    team->launch.preempted_before_ns = thread->spent_ns[CLASS_PREEMPTED];
    path_keep_longer(&team->path, &frame->task->path);
    team->path.rigid_ns = 0;
    around->phase.floor.hides_work = true;
    team->phase.start_length_ns = team->path.length_ns;
    for (struct member *member = team->members; member; member = member->next)
        path_keep_longer(&member->task->path, &team->path);
    frame->team = team;
    frame->fork_share = around->site != replay->outside    ? around->share
                        : frame->site->last_team_share > 0 ? frame->site->last_team_share
                                                           : replay->share;
    thread_note_call(replay, thread, frame->site);
    if (around->site != replay->outside)
        frame->site->outer_region = around->site->profile.site;
}

void team_join(struct replay *replay, struct frame *frame)
{
    /* Before the thread can end the phase of the team around it. */
    if (UNLIKELY(!frame->team->outermost))
        idle_settle(replay);
    frame->team->forks--;
    frame->team->alone_tracer_ns += frame->member->thread->spent_ns[CLASS_TRACER];
    if (frame->team->size > 1)
        frame->site->held_by_records_ns +=
            (double)frame->team->alone_tracer_ns * (frame->team->size - 1);
    end_if_deserted(replay, frame->team);
}

static void add_member(struct replay *replay, struct thread *thread, struct frame *frame,
                       struct team *team)
{
    struct member *member = pool_take_zeroed(&replay->pools[MEMBER_POOL], sizeof *member);

    member->team = team;
    member->thread = thread;
    member->start = replay->now;
    member->excused_until = -1;
    member->preempted_before_ns = thread->spent_ns[CLASS_PREEMPTED];
    member->blocked_before_ns = thread->spent_ns[CLASS_BLOCKED];
    member->task = task_new(replay, &team->path);
    member->next = team->members;
    member->previous_next = &team->members;
    if (member->next)
        member->next->previous_next = &member->next;
    team->members = member;
    team->present++;
    frame->member = member;
    frame->task = member->task;
    frame->is_rigid = false;
}

static void remove_member(struct replay *replay, struct member *member)
{
    struct team *team = member->team;

    *member->previous_next = member->next;
    if (member->next)
        member->next->previous_next = member->previous_next;
    team->present--;
    if (team->phase.last == member)
        team->phase.last = NULL;
    task_finish_implicit(replay, member->task);
    pool_give(&replay->pools[MEMBER_POOL], member);
}

/*
 * No reading covers a thread's time before its first event. Once the primary has made it, in a team
 * with more threads than CPUs, that is a wait for one.
 */
static void note_wait_for_first_cpu(const struct replay *replay, struct thread *thread,
                                    const struct team *team)
{
    const int64_t born_ns = thread->profile->lane->start_ns;
    const unsigned cpus = replay->process->cpus;

    if (cpus > 0 && team->size > cpus && born_ns > team->primary_start_ns)
        thread->woken_late_ns += born_ns - team->primary_start_ns;
}

static void note_worker_start(struct replay *replay, struct thread *thread, struct member *member)
{
    struct thread_profile *profile = thread->profile;
    struct team *team = member->team;
    int64_t delay_ns = replay->now - team->start;

    if (profile->starts++ == 0) {
        profile->first_delay_ns = delay_ns;
        note_wait_for_first_cpu(replay, thread, team);
    }
    profile->total_delay_ns += delay_ns;
    profile->last_starts += team->size > 2 && team->workers_started == team->size - 1;
    member->spent_ns[CLASS_RUNTIME] = delay_ns;
    team->launch.longest_wait_for_cpu_ns =
        MAX(team->launch.longest_wait_for_cpu_ns, MIN(thread->woken_late_ns, delay_ns));
    /* The delay has been charged to the region in bulk, by `idle_settle`. */
    if (UNLIKELY(thread->woken_late_ns > 0 || thread->slept_idle_ns > 0))
        off_cpu_explain_start(replay, thread, delay_ns);
}

/* libgomp's primary waits in the fork for its workers, who may then have to wait for it. */
static void note_late_primary(struct replay *replay, struct thread *thread, struct member *member)
{
    const struct launch_state *launch = &member->team->launch;
    const int64_t delay_ns = replay->now - launch->first_worker;
    const int64_t runtime_ns = thread->spent_ns[CLASS_RUNTIME] - launch->runtime_before_ns;
    const int64_t off_ns =
        CLAMP(thread->spent_ns[CLASS_PREEMPTED] - launch->preempted_before_ns, 0, delay_ns);

    member->spent_ns[CLASS_PREEMPTED] = off_ns;
    member->spent_ns[CLASS_RUNTIME] = delay_ns - off_ns;
    if (launch->longest_wait_for_cpu_ns > 0 && runtime_ns > 0)
        recharge(replay, thread, thread_recent(thread, member->team->site), CLASS_RUNTIME,
                 CLASS_PREEMPTED, MIN(launch->longest_wait_for_cpu_ns, runtime_ns));
}

void team_enter(struct replay *replay, struct thread *thread, struct frame *frame,
                const struct span *span)
{
    struct team *team = find_or_start(replay, thread, frame->site, span->region.id);
    unsigned lanes = replay->process->lanes->len;

    if (team->size == 0) {
        /* Idle time is settled lazily, so this reaches back to the fork. */
        team->size = (unsigned)CLAMP(span->region.size, 1, MAX_THREADS);
        team->share = 1.0 / team->size;
        set_awaited(replay, team, team->size - 1);
        if (UNLIKELY(replay->excerpt.backlog > 0) && span->flags & SPAN_BEGAN_EARLIER)
            tasks_take_backlog(replay, team);
    }
    add_member(replay, thread, frame, team);
    frame->member->index = (unsigned)MIN(span->region.index, lanes - 1);
    if (frame->member->index == 0 && team->workers_started > 0 && team->forks > 0)
        note_late_primary(replay, thread, frame->member);
    team->phase.began_earlier |= span->flags & SPAN_BEGAN_EARLIER;
    if (frame->member->index == 0) {
        team->primary_start_ns = replay->now_ns;
        team->alone_tracer_ns += thread->spent_ns[CLASS_TRACER];
        return;
    }
    idle_settle(replay);
    set_awaited(replay, team, team->awaited - (team->awaited > 0));
    if (team->workers_started++ == 0)
        team->launch.first_worker = replay->now;
    if (!(span->flags & SPAN_BEGAN_EARLIER) && replay->is_covered)
        note_worker_start(replay, thread, frame->member);
}

/* To the team around it, a nested region is so much of one member's work. */
static void return_to_outer(const struct replay *replay, const struct member *member)
{
    const struct thread *thread = member->thread;
    struct member *outer = thread->top->member;
    struct task *task = thread->top->task;
    int64_t elapsed = replay->now - member->start;
    int64_t off_ns = MIN(thread->spent_ns[CLASS_PREEMPTED] - member->preempted_before_ns, elapsed);
    int64_t asleep_ns =
        MIN(thread->spent_ns[CLASS_BLOCKED] - member->blocked_before_ns, elapsed - off_ns);

    outer->spent_ns[CLASS_WORK] += elapsed - off_ns - asleep_ns;
    outer->spent_ns[CLASS_PREEMPTED] += off_ns;
    outer->spent_ns[CLASS_BLOCKED] += asleep_ns;
    if (task->site)
        task_extend_path(task, MAX(member->task->path.length_ns - task->path.length_ns, 0));
    else if (member->task->path.length_ns >= task->path.length_ns)
        task->path = member->task->path;
}

/* Workers cannot leave before the first thread has noticed that they may. */
static void share_late_join(struct replay *replay, const struct member *primary,
                            enum time_class delay)
{
    const struct team *team = primary->team;
    struct site_ledger *site = team->released_site;
    int64_t workers = MIN(team->size, replay->peak);

    if (!site || workers < 2 || primary->spent_ns[delay] == 0)
        return;
    int64_t ns =
        MIN(primary->spent_ns[delay] * (workers - 1), site->profile.time_ns[CLASS_RUNTIME]);
    ns = move_time(replay->ledger->time_ns, CLASS_RUNTIME, delay, ns);
    site_blame(site, CLASS_RUNTIME, -ns, team->share);
    site_blame(site, delay, ns, team->share);
}

void team_leave(struct replay *replay, struct frame *frame, const struct span *span)
{
    struct member *member = frame->member;
    struct team *team = member->team;

    if (!member->joined)
        phase_end(replay, team);
    if (member->index == 0) {
        for (struct member *other = team->members; other; other = other->next)
            thread_settle(replay, other->thread);
        share_late_join(replay, member, CLASS_PREEMPTED);
        share_late_join(replay, member, CLASS_BLOCKED);
        return_to_outer(replay, member);
        team->alone_tracer_ns -=
            member->thread->spent_ns[CLASS_TRACER] - member->spent_ns[CLASS_TRACER];
    } else if (!(span->flags & (SPAN_GOES_ON | SPAN_UNFINISHED))) {
        idle_settle(replay);
        set_awaited(replay, team, MIN(team->awaited + 1, team->size - 1));
    }
    remove_member(replay, member);
    end_if_deserted(replay, team);
}

void team_enter_own(struct replay *replay, struct thread *thread, struct frame *frame)
{
    struct team *team = team_new(replay, thread, replay->outside);

    team->size = 1;
    add_member(replay, thread, frame, team);
}

void team_leave_own(struct replay *replay, struct frame *frame)
{
    struct team *team = frame->member->team;

    phase_end(replay, team);
    remove_member(replay, frame->member);
    team_unref(replay, team);
}
