#include "analysis/replay/tasks.h"

#include "analysis/replay/charge.h"
#include "analysis/replay/dependences.h"
#include "analysis/replay/phases.h"

struct task *task_new(struct replay *replay, const struct path *path)
{
    struct task *task = pool_take_zeroed(&replay->pools[TASK_POOL], sizeof *task);

    task->references = 1;
    task->state = TASK_STARTED;
    task->path = *path;
    return task;
}

void task_unref(struct replay *replay, struct task *task)
{
    if (--task->references > 0)
        return;
    if (task->durations)
        histogram_add(task->durations, (uint64_t)task->ran_ns);
    task_latch_unref(replay, task->children);
    task_latch_unref(replay, task->group);
    if (task->team)
        team_unref(replay, task->team);
    pool_give(&replay->pools[TASK_POOL], task);
}

static bool counts_in_team(const struct task *task)
{
    return task->team && task->epoch == task->team->task_epoch;
}

static int available(const struct task_latch *exclusive)
{
    return exclusive->running > 0 ? 0 : exclusive->ready;
}

/* Adds the task to its team's count of ready ones, or with a `sign` of -1 takes it out. */
ALWAYS_INLINE void count_state(struct task *task, int sign)
{
    struct task_latch *exclusive = task->exclusive;

    if (LIKELY(!exclusive)) {
        task->team->ready += task->state == TASK_READY ? sign : 0;
        return;
    }
    task->team->ready -= available(exclusive);
    exclusive->ready += task->state == TASK_READY ? sign : 0;
    exclusive->running += task->state == TASK_STARTED ? sign : 0;
    task->team->ready += available(exclusive);
}

void task_set_state(struct replay *replay, struct task *task, enum task_state state)
{
    bool counts = counts_in_team(task) && !task->finished;

    if (counts) {
        team_advance(task->team, replay->now);
        count_state(task, -1);
    }
    task->state = state;
    if (counts)
        count_state(task, 1);
}

void tasks_blame_starvation(struct team *team, struct site_ledger *site, struct instance instance)
{
    site_blame(site, CLASS_STARVED, team->unblamed_starved_ns, team->share);
    loss_offer(&site->losses[CAUSE_STARVED], team->unblamed_starved_ns, instance);
    team->unblamed_starved_ns = 0;
}

/* The task that gives the team something to do is the one that it was waiting for. */
ALWAYS_INLINE void blame_running(struct replay *replay, const struct thread *thread,
                                 const struct frame *frame)
{
    struct team *team = frame->task->team;

    if (!team)
        return;
    team_advance(team, replay->now);
    if (team->unblamed_starved_ns > 0)
        tasks_blame_starvation(team, frame->task->site,
                               instance_until_now(replay, thread, frame->start_ns));
}

static struct task *add_task(struct replay *replay, struct team *team, const struct span *span,
                             const struct path *path)
{
    struct task *task = task_new(replay, path);

    task->id = span->task.id;
    task->site = ledger_site(replay->ledger, span->site);
    task->site->runs[KIND_TASK] += replay->is_covered;
    task->team = team;
    task->epoch = team->task_epoch;
    team->references++;
    team_advance(team, replay->now);
    team->unfinished++;
    team->task_site = task->site;
    team->phase.floor.hides_work = true;
    id_table_insert(&replay->tasks, task->id, task);
    return task;
}

static void link_to_parent(struct replay *replay, struct task *task, struct task *parent)
{
    if (!parent->children)
        parent->children = task_latch_new(replay);
    task->siblings = task_latch_join(parent->children);
    if (parent->group) {
        task->own_group = task_latch_join(parent->group);
        task->group = parent->group;
        task->group->references++;
    }
}

void task_create(struct replay *replay, struct thread *thread, const struct span *span)
{
    struct frame *frame = thread->top;
    struct team *team = frame->task->team ? frame->task->team : frame->member->team;
    struct task *task = id_table_find(&replay->tasks, span->task.id);

    thread->just_created = true;
    thread->created_id = span->task.id;
    frame->site->tasks_created++;
    thread_note_call(replay, thread, ledger_site(replay->ledger, span->site));
    blame_running(replay, thread, frame);
    if (UNLIKELY(task)) {
        /* Another thread's clock has put the start of the task before its creation. */
        if (task->stranger && !task->group) {
            task->stranger = false;
            replay->strangers--;
            path_keep_longer(&task->path, &frame->task->path);
            link_to_parent(replay, task, frame->task);
        }
    } else if (UNLIKELY(replay->tasks.count >= MAX_LIVE_TASKS)) {
        replay->ledger->critical_path_lost = true;
        team->phase.hides_tasks = team->phase.lacks_tasks = true;
    } else {
        task = add_task(replay, team, span, &frame->task->path);
        link_to_parent(replay, task, frame->task);
        task->is_of_loop = span->task_create.flags & TASK_OF_LOOP;
        if (!frame->is_rigid)
            task->path.rigid_ns = 0;
        /* A team of one runs every task at once, whatever the program would allow. */
        task->undeferred = (span->task_create.flags & TASK_UNDEFERRED) && team->size > 1;
        if (UNLIKELY(team->phase.backlog > 0) && span->task_create.flags & TASK_DEPENDENT)
            task_set_state(replay, task, TASK_BLOCKED);
        else if (!task->undeferred)
            task_set_state(replay, task, TASK_READY);
    }
}

/* With dependences it is not known which are ready, so see `presume_freed`. */
static void change_backlog(const struct replay *replay, struct team *team, int change)
{
    team_advance(team, replay->now);
    team->phase.backlog += change;
    team->unfinished += change;
    team->ready += replay->excerpt.backlog_may_be_blocked ? 0 : change;
}

/* A task that ends may free one of the backlog. If so, that begins within microseconds. */
static void presume_freed(const struct replay *replay, struct team *team)
{
    enum { HAND_OVER_NS = 5000 };
    struct phase *phase = &team->phase;

    phase->freed = replay->now < phase->freed_until ? phase->freed + 1 : 1;
    phase->freed_until = replay->now + HAND_OVER_NS;
}

void tasks_take_backlog(struct replay *replay, struct team *team)
{
    change_backlog(replay, team, replay->excerpt.backlog);
    replay->excerpt.backlog = 0;
}

void task_begin(struct replay *replay, struct thread *thread, const struct span *span)
{
    struct frame *frame = thread->top;
    struct task *task = id_table_find(&replay->tasks, span->task.id);

    blame_running(replay, thread, frame - 1);
    if (UNLIKELY(!task)) {
        task = add_task(replay, frame->member->team, span, &frame->member->team->path);
        task->stranger = task->team->phase.hides_tasks = true;
        task->path.rigid_ns = 0;
        replay->strangers++;
        if (task->team->phase.backlog > 0 && !(span->flags & SPAN_BEGAN_EARLIER))
            change_backlog(replay, task->team, -1);
    }
    task_set_state(replay, task, TASK_STARTED);
    task->team->phase.freed -= task->team->phase.freed > 0;
    task->references++;
    task->running++;
    task->team->task_site = task->site;
    frame->task = task;
    frame->is_rigid = !task->is_of_loop && !task->stranger;
    frame->work_before_ns = thread->spent_ns[CLASS_WORK];
}

/* Releases what waits for the task. The caller has taken it out of the table. */
static void finish(struct replay *replay, struct task *task)
{
    if (counts_in_team(task)) {
        team_advance(task->team, replay->now);
        count_state(task, -1);
        task->team->unfinished--;
        path_keep_longer(&task->team->path, &task->path);
    }
    task->finished = true;
    task->exclusive = NULL;
    replay->ledger->critical_path_ns = MAX(replay->ledger->critical_path_ns, task->path.length_ns);
    dependences_forget(replay, task);
    if (task->siblings)
        task_latch_leave(replay, task->siblings, &task->path);
    if (task->own_group)
        task_latch_leave(replay, task->own_group, &task->path);
    while (task->dependences)
        task_latch_leave(replay, link_pop(replay, &task->dependences), &task->path);
}

void task_finish_implicit(struct replay *replay, struct task *task)
{
    finish(replay, task);
    task_unref(replay, task);
}

static void complete(struct replay *replay, struct task *task)
{
    id_table_remove(&replay->tasks, task->id);
    finish(replay, task);
    if (UNLIKELY(replay->excerpt.backlog_may_be_blocked) && task->team->phase.backlog > 0)
        presume_freed(replay, task->team);
    phase_end_if_complete(replay, task->team);
    task_unref(replay, task);
}

void task_end(struct replay *replay, struct thread *thread, const struct frame *frame,
              const struct span *span)
{
    struct task *task = frame->task;
    bool cut_off = span->flags & (SPAN_GOES_ON | SPAN_UNFINISHED);

    blame_running(replay, thread, frame);
    task->running--;
    if (UNLIKELY(task->team != frame->member->team))
        task->team->phase.helpers_work_ns += thread->spent_ns[CLASS_WORK] - frame->work_before_ns;
    if (task->undeferred)
        path_keep_longer(&thread->top->task->path, &task->path);
    if (!task->finished) {
        if (cut_off || span->task.status == TASK_COMPLETE)
            complete(replay, task);
        else if (span->task.status == TASK_SUSPENDED && task->running == 0)
            task_set_state(replay, task, TASK_READY);
    }
    task_unref(replay, task);
}

void task_done(struct replay *replay, uint64_t id)
{
    struct task *task = id_table_find(&replay->tasks, id);

    if (task)
        complete(replay, task);
}

void task_join_children(struct replay *replay, struct task *task)
{
    if (task->children) {
        task_latch_wait(replay, task->children, task);
        task_latch_unref(replay, task->children);
        task->children = NULL;
    }
    dependences_forget(replay, task);
}

void tasks_clear(struct replay *replay)
{
    size_t position = 0;

    for (struct task *task; (task = id_table_next(&replay->tasks, &position));) {
        finish(replay, task);
        task_unref(replay, task);
    }
    id_table_clear(&replay->tasks, NULL);
}
