#include "analysis/report/tasks.h"

struct gate *gate_new(struct replay *replay)
{
    struct gate *gate = pool_take_zeroed(&replay->pools[GATE_POOL], sizeof *gate);

    gate->references = 1;
    return gate;
}

void gate_unref(struct replay *replay, struct gate *gate)
{
    if (gate && --gate->references == 0)
        pool_give(&replay->pools[GATE_POOL], gate);
}

struct gate *gate_join(struct gate *gate)
{
    gate->references++;
    gate->unfinished++;
    return gate;
}

void gate_leave(struct replay *replay, struct gate *gate, const struct path *path)
{
    if (path)
        path_keep_longer(&gate->path, path);
    gate->unfinished--;
    while (gate->unfinished == 0 && gate->waiters) {
        struct task *waiter = link_pop(replay, &gate->waiters);

        path_keep_longer(&waiter->path, &gate->path);
        if (--waiter->blockers == 0 && waiter->state == TASK_BLOCKED)
            task_set_state(replay, waiter, TASK_READY);
        task_unref(replay, waiter);
    }
    gate_unref(replay, gate);
}

/*
 * A waiter that runs on regardless stays listed. That is how a taskwait still gets its children's
 * path when two threads' clocks put its end a moment before theirs.
 */
void gate_wait(struct replay *replay, struct gate *gate, struct task *waiter)
{
    if (gate->unfinished == 0) {
        path_keep_longer(&waiter->path, &gate->path);
        return;
    }
    if (gate->waiters && gate->waiters->item == waiter)
        return;
    link_push(replay, &gate->waiters, waiter);
    waiter->references++;
    waiter->blockers++;
    if (waiter->state == TASK_READY)
        task_set_state(replay, waiter, TASK_BLOCKED);
}
