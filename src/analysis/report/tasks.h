/*
 * The graph of the live tasks: which are ready, and the longest path to each.
 *
 * Everything that waits for tasks waits at a gate, which opens when all its members have finished:
 * a task's children, a taskgroup, or the tasks that last read or wrote an address. So n readers
 * followed by m writers need n + m links, and a finished task leaves nothing but a path behind.
 */
#pragma once

#include "analysis/report/replay.h"

enum task_state { TASK_BLOCKED, TASK_READY, TASK_STARTED };

struct link {
    void *item;
    struct link *next;
};

struct gate {
    unsigned references;
    unsigned unfinished;
    struct link *waiters; /* struct task, each with a reference */
    struct path path;
    /* For mutexinoutset, whose members are not ready while one of them runs. */
    int ready;
    int running;
};

struct task {
    uint64_t id;
    unsigned references;
    uint8_t state;
    bool finished;
    bool stranger; /* it began before its creation was seen */
    bool undeferred;
    unsigned running; /* frames: the parts of an untied task can overlap */
    unsigned blockers;
    struct site_ledger *site; /* NULL for an implicit task */
    struct team *team;        /* NULL for an implicit task */
    uint64_t epoch;
    struct gate *siblings; /* this and the next three are the gates it is a member of */
    struct gate *own_group;
    struct link *dependences;
    struct gate *exclusive; /* one of `dependences` */
    struct gate *children;
    struct gate *group;        /* that its children join */
    struct id_table addresses; /* of its children's dependences */
    size_t purge_at;
    struct path path;
};

ALWAYS_INLINE void task_extend_path(struct task *task, int64_t ns)
{
    task->path.length_ns += ns;
    if (task->site)
        path_credit(&task->path, task->site->profile.site->index, ns);
}

ALWAYS_INLINE void link_push(struct replay *replay, struct link **list, void *item)
{
    struct link *link = pool_take(&replay->pools[LINK_POOL], sizeof *link);

    *link = (struct link){item, *list};
    *list = link;
}

ALWAYS_INLINE void *link_pop(struct replay *replay, struct link **list)
{
    struct link first = **list;

    pool_give(&replay->pools[LINK_POOL], *list);
    *list = first.next;
    return first.item;
}

/* tasks.c */

/* An implicit task. */
struct task *task_new(struct replay *replay, const struct path *path);
void task_finish_implicit(struct replay *replay, struct task *task);
void task_create(struct replay *replay, struct thread *thread, const struct span *span);
void task_begin(struct replay *replay, struct thread *thread, const struct span *span);
void task_end(struct replay *replay, struct thread *thread, const struct frame *frame,
              const struct span *span);
void task_done(struct replay *replay, uint64_t id);
void task_join_children(struct replay *replay, struct task *task);
void task_set_state(struct replay *replay, struct task *task, enum task_state state);
void task_unref(struct replay *replay, struct task *task);
void tasks_clear(struct replay *replay);
/* Charges the team's starvation since the last call to the task that ran meanwhile. */
void tasks_blame_starvation(struct team *team, struct site_ledger *site, struct instance instance);

/* gates.c */

struct gate *gate_new(struct replay *replay);
void gate_unref(struct replay *replay, struct gate *gate); /* may be NULL */
/* Adds a member, which holds the reference returned. */
struct gate *gate_join(struct gate *gate);
/* Takes a finished member out. `path` may be NULL. */
void gate_leave(struct replay *replay, struct gate *gate, const struct path *path);
void gate_wait(struct replay *replay, struct gate *gate, struct task *waiter);

/* dependences.c */

void dependence_add(struct replay *replay, struct thread *thread, const struct span *span);
void dependences_forget(struct replay *replay, struct task *parent);
