/*
 * One pass forward. Each thread holds the chain that leads to where it is; chains share their
 * tails, and one that no thread can take over any more is freed.
 */
#include "index/critical_path.h"

#include "base/order.h"
#include "trace/dropped.h"
#include "trace/merge.h"

struct hop;

/* A moment on a chain, which another thread may go on from. */
struct mark {
    struct hop *hop; /* counted; NULL for none */
    int64_t time_ns;
};

struct hop {
    struct mark from;
    const struct lane *lane;
    int64_t start_ns;
    unsigned references;
};

struct runner {
    struct mark stop; /* its chain, and when it last began to wait */
    struct mark last_child_end;
    uint64_t barriers; /* its team's count when it entered the one that it is in */
    bool is_waiting;
};

/* What is kept of a team, a mutex or a live task. */
struct junction {
    uint64_t id;
    struct mark origin; /* the fork, the last release, or the creation */
    struct mark last_stop;
    struct mark release; /* of the team's last barrier */
    uint64_t barriers;
    struct runner *creator;
    bool is_dependent;
};

struct pass {
    struct runner *runners;
    GHashTable *teams;
    GHashTable *mutexes;
    GHashTable *tasks;
    struct mark last_task_end;
};

static void mark_set(struct mark *mark, struct mark value)
{
    struct hop *old = mark->hop;

    if (value.hop)
        value.hop->references++;
    *mark = value;
    while (old && --old->references == 0) {
        struct hop *before = old->from.hop;

        g_free(old);
        old = before;
    }
}

static struct mark later(struct mark a, struct mark b)
{
    return b.hop && (!a.hop || b.time_ns > a.time_ns) ? b : a;
}

static void junction_free(void *data)
{
    struct junction *junction = data;

    mark_set(&junction->origin, (struct mark){0});
    mark_set(&junction->last_stop, (struct mark){0});
    mark_set(&junction->release, (struct mark){0});
    g_free(junction);
}

static GHashTable *junctions_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, junction_free);
}

static struct junction *junction_made(GHashTable *junctions, uint64_t id)
{
    struct junction *junction = g_hash_table_lookup(junctions, &id);

    if (!junction) {
        junction = g_new0(struct junction, 1);
        junction->id = id;
        g_hash_table_insert(junctions, &junction->id, junction);
    }
    return junction;
}

static void begin_hop(struct runner *runner, const struct lane *lane, struct mark from,
                      int64_t now_ns)
{
    struct hop *hop = g_new(struct hop, 1);

    *hop = (struct hop){.lane = lane, .start_ns = now_ns};
    mark_set(&hop->from, from);
    mark_set(&runner->stop, (struct mark){hop, now_ns});
}

static void go_on(struct runner *runner, const struct event *event, struct mark from)
{
    if (from.hop && from.hop != runner->stop.hop)
        begin_hop(runner, event->lane, from, event->time_ns);
}

static bool is_waiting(const struct lane *lane, const struct span_stack *stack)
{
    for (int i = stack->depth; i-- > 0;) {
        const enum activity activity = KINDS[stack->spans[i].kind].activity;

        if (span_awaits_mutex(&stack->spans[i]))
            return true;
        if (activity != ACTIVITY_SAME && activity != ACTIVITY_FLUSH)
            return activity == ACTIVITY_BARRIER || activity == ACTIVITY_TASKWAIT;
    }
    return lane->role != ROLE_INITIAL;
}

static struct junction *team_of(const struct pass *pass, const struct span_stack *stack)
{
    for (int i = stack->depth; i-- > 0;)
        if (stack->spans[i].kind == KIND_PARALLEL)
            return g_hash_table_lookup(pass->teams, &stack->spans[i].region.id);
    return NULL;
}

/* The first to leave settles who was last, before anyone can reach the next barrier. */
static void leave_barrier(struct runner *runner, const struct event *event, struct junction *team)
{
    if (runner->barriers == team->barriers) {
        team->barriers++;
        mark_set(&team->release, team->last_stop);
    }
    go_on(runner, event, later(runner->stop, team->release));
}

static void begin_span(struct pass *pass, struct runner *runner, const struct event *event,
                       const struct span_stack *stack)
{
    const struct span *span = event->span;

    if (span->kind == KIND_FORK || span->kind == KIND_PARALLEL) {
        struct junction *team = junction_made(pass->teams, span->region.id);

        if (span->kind == KIND_PARALLEL && span->region.index > 0)
            go_on(runner, event, team->origin);
        else if (span->kind == KIND_FORK || span->region.id == 0) /* a classic log has no forks */
            mark_set(&team->origin, (struct mark){runner->stop.hop, event->time_ns});
    } else if (span->kind == KIND_BARRIER && team_of(pass, stack)) {
        runner->barriers = team_of(pass, stack)->barriers;
    } else if (span->kind == KIND_TASK && runner->is_waiting) {
        const struct junction *task = g_hash_table_lookup(pass->tasks, &span->task.id);
        const struct mark ready =
            task ? later(task->origin, task->is_dependent ? pass->last_task_end : task->origin)
                 : runner->stop;

        go_on(runner, event, later(runner->stop, ready));
    }
}

static void end_task(struct pass *pass, const struct span *span, struct mark here)
{
    const struct junction *task = g_hash_table_lookup(pass->tasks, &span->task.id);

    if (span->task.status == TASK_SUSPENDED)
        return;
    mark_set(&pass->last_task_end, here);
    if (task)
        mark_set(&task->creator->last_child_end, here);
    g_hash_table_remove(pass->tasks, &span->task.id);
}

static void end_span(struct pass *pass, struct runner *runner, const struct event *event,
                     const struct span_stack *stack)
{
    const struct span *span = event->span;
    const struct mark here = {runner->stop.hop, event->time_ns};

    if (span->kind == KIND_BARRIER && team_of(pass, stack))
        leave_barrier(runner, event, team_of(pass, stack));
    else if (span->kind == KIND_FORK)
        g_hash_table_remove(pass->teams, &span->region.id);
    else if (span->kind == KIND_TASK)
        end_task(pass, span, here);
    else if (span->kind == KIND_TASKWAIT)
        go_on(runner, event, later(runner->stop, runner->last_child_end));
    else if (span->kind == KIND_TASKGROUP_WAIT)
        go_on(runner, event, later(runner->stop, pass->last_task_end));
    else if (span_holds_mutex(span))
        mark_set(&junction_made(pass->mutexes, span->mutex.id)->origin, here);
}

static void take_event(struct pass *pass, const struct event *event, const struct span_stack *stack)
{
    struct runner *runner = &pass->runners[event->lane->number];
    const struct span *span = event->span;
    const bool waits = is_waiting(event->lane, stack);

    if (event->edge == EDGE_BEGIN) {
        begin_span(pass, runner, event, stack);
    } else if (event->edge == EDGE_END) {
        end_span(pass, runner, event, stack);
    } else if (event->edge == EDGE_ACQUIRED) {
        go_on(runner, event,
              later(runner->stop, junction_made(pass->mutexes, span->mutex.id)->origin));
    } else if (span->kind == KIND_TASK_CREATE) {
        struct junction *task = junction_made(pass->tasks, span->task_create.id);

        task->creator = runner;
        task->is_dependent = span->task_create.flags & TASK_DEPENDENT;
        mark_set(&task->origin, (struct mark){runner->stop.hop, event->time_ns});
    }
    if (waits && !runner->is_waiting) {
        runner->stop.time_ns = event->time_ns;
        if (team_of(pass, stack))
            mark_set(&team_of(pass, stack)->last_stop, runner->stop);
    }
    runner->is_waiting = waits;
}

static GArray *legs_up_to(const struct index *index, struct mark end)
{
    GArray *legs = g_array_new(FALSE, FALSE, sizeof(struct leg));
    guint count = 0;

    for (const struct hop *hop = end.hop; hop; hop = hop->from.hop)
        count++;
    g_array_set_size(legs, count);
    for (struct mark at = end; at.hop; at = at.hop->from)
        g_array_index(legs, struct leg, --count) =
            (struct leg){index_lane(index, at.hop->lane), {at.hop->start_ns, at.time_ns}};
    return legs;
}

/* Where it went in a dropped stretch is not known. Never empty. */
static GArray *kept_parts(GArray *legs, const struct process *process)
{
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(struct leg));

    for (guint i = 0; i < legs->len; i++) {
        struct leg rest = g_array_index(legs, struct leg, i);

        for (size_t gap = MAX(process_kept_at(process, rest.range.start_ns), 1) - 1;
             gap < process->dropped->len &&
             process_dropped(process, gap).start_ns < rest.range.end_ns;
             gap++) {
            const struct interval dropped = process_dropped(process, gap);

            if (dropped.start_ns > rest.range.start_ns)
                g_array_append_vals(
                    kept, &(struct leg){rest.lane, {rest.range.start_ns, dropped.start_ns}}, 1);
            rest.range.start_ns = CLAMP(dropped.end_ns, rest.range.start_ns, rest.range.end_ns);
        }
        g_array_append_val(kept, rest);
    }
    g_array_unref(legs);
    return kept;
}

static GArray *follow_process(const struct index *index, const struct process *process,
                              struct interval range, const gint *cancel)
{
    const guint count = process->lanes->len;
    struct pass pass = {g_new0(struct runner, count), junctions_new(), junctions_new(),
                        junctions_new()};
    struct merge *merge = merge_process(process, range.start_ns, range.end_ns);
    struct mark end = {0};

    for (guint i = 0; i < count; i++) {
        const struct lane *lane = process_lane(process, i);

        begin_hop(&pass.runners[i], lane, end, MAX(range.start_ns, lane->start_ns));
        pass.runners[i].is_waiting = lane->role != ROLE_INITIAL;
    }
    for (struct event event; merge_next(merge, &event) && !g_atomic_int_get(cancel);)
        if (event.edge != EDGE_END || !(event.span->flags & (SPAN_GOES_ON | SPAN_UNFINISHED)))
            take_event(&pass, &event, lane_cursor_stack(merge_cursor(merge)));
    for (guint i = 0; i < count; i++) {
        if (!pass.runners[i].is_waiting)
            pass.runners[i].stop.time_ns = MIN(range.end_ns, process_lane(process, i)->end_ns);
        end = later(end, pass.runners[i].stop);
    }
    GArray *legs = kept_parts(legs_up_to(index, end), process);

    for (guint i = 0; i < count; i++) {
        mark_set(&pass.runners[i].stop, (struct mark){0});
        mark_set(&pass.runners[i].last_child_end, (struct mark){0});
    }
    mark_set(&pass.last_task_end, (struct mark){0});
    g_hash_table_unref(pass.teams);
    g_hash_table_unref(pass.mutexes);
    g_hash_table_unref(pass.tasks);
    g_free(pass.runners);
    merge_free(merge);
    return legs;
}

struct critical_path *critical_path_new(const struct index *index, struct interval range,
                                        const gint *cancel)
{
    struct critical_path *path = g_new(struct critical_path, 1);

    *path = (struct critical_path){range,
                                   g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    for (size_t i = 0; i < index->lane_count; i++)
        if (index->lanes[i].lane->number == 0)
            g_ptr_array_add(path->processes,
                            follow_process(index, index->lanes[i].lane->process, range, cancel));
    return path;
}

void critical_path_free(struct critical_path *path)
{
    g_ptr_array_unref(path->processes);
    g_free(path);
}

const struct leg *legs_at(const GArray *legs, int64_t time_ns)
{
    const struct leg *all = (const struct leg *)legs->data;
    const size_t next = FIRST_WHERE(i, legs->len, all[i].range.start_ns > time_ns);

    return &all[MAX(next, 1) - 1];
}
