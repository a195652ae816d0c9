/* The graph of the live tasks: which are ready, and the longest path to each. */
#pragma once

#include "analysis/replay/task_latch.h"

/* Past either of these at once, per process, the critical path is not measured. */
enum { MAX_LIVE_TASKS = 1000000, MAX_LIVE_ADDRESSES = 500000 };

enum task_state { TASK_BLOCKED, TASK_READY, TASK_STARTED };

struct task {
    uint64_t id;
    unsigned references;
    uint8_t state;
    bool finished;
    bool stranger; /* it began before its creation was seen */
    bool undeferred;
    bool is_of_loop;  /* a larger team would get more and smaller ones */
    unsigned running; /* frames: the parts of an untied task can overlap */
    unsigned blockers;
    struct site_ledger *site; /* NULL for an implicit task */
    struct team *team;        /* NULL for an implicit task */
    uint64_t epoch;
    struct task_latch *siblings; /* this and the next three are the latches it is a member of */
    struct task_latch *own_group;
    struct link *dependences;
    struct task_latch *exclusive; /* one of `dependences` */
    struct task_latch *children;
    struct task_latch *group;  /* that its children join */
    struct id_table addresses; /* of its children's dependences */
    size_t purge_at;
    struct path path;
    int64_t ran_ns;
    struct histogram *durations; /* takes `ran_ns` when the task is gone; NULL if it never ran */
};

/* An untied task runs in several stretches, and has one duration. */
ALWAYS_INLINE void task_add_stretch(struct task *task, struct histogram *durations, int64_t ns)
{
    task->durations = durations;
    task->ran_ns += ns;
}

ALWAYS_INLINE void task_extend_path(struct task *task, int64_t ns)
{
    task->path.length_ns += ns;
    if (task->site)
        path_credit(&task->path, task->site->profile.site->index, ns);
}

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
/* Gives a team that an excerpt begins in the tasks that were waiting there. */
void tasks_take_backlog(struct replay *replay, struct team *team);
void tasks_clear(struct replay *replay);
/* Charges the team's starvation since the last call to the task that ran meanwhile. */
void tasks_blame_starvation(struct team *team, struct site_ledger *site, struct instance instance);
