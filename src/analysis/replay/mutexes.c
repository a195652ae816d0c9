#include "analysis/replay/mutexes.h"

#include <math.h>

#include "analysis/replay/charge.h"

/* Exists only while it is held or awaited. */
struct mutex {
    uint64_t id;
    bool ordered; /* the turn is always some thread's, whether or not it has got there yet */
    const struct thread *holder;
    struct site_ledger *site; /* of the latest holder */
    int64_t hold_start_ns;
    int64_t hold_cost_ns;
    int64_t preempted_before_ns; /* of the holder */
    int64_t work_before_ns;      /* likewise */
    int64_t held_ns;             /* a running clock */
    int64_t read;
    unsigned waiters;
    double share; /* of the latest waiter's team */
};

ALWAYS_INLINE void advance(struct mutex *mutex, int64_t now)
{
    int64_t elapsed = now - mutex->read;

    mutex->read = now;
    if (mutex->waiters == 0 || (!mutex->holder && !mutex->ordered))
        return;
    mutex->held_ns += elapsed;
    mutex->hold_cost_ns += elapsed * mutex->waiters;
    site_blame(mutex->site, CLASS_LOCK, elapsed * mutex->waiters, mutex->share);
}

ALWAYS_INLINE struct mutex *find_or_create(struct replay *replay, const struct span *span)
{
    struct mutex *mutex = id_table_find(&replay->mutexes, span->mutex.id);

    if (mutex) {
        advance(mutex, replay->now);
        return mutex;
    }
    mutex = pool_take_zeroed(&replay->pools[MUTEX_POOL], sizeof *mutex);
    mutex->id = span->mutex.id;
    mutex->site = ledger_site(replay->ledger, span->site);
    mutex->read = replay->now;
    id_table_insert(&replay->mutexes, mutex->id, mutex);
    return mutex;
}

static void drop_if_unused(struct replay *replay, struct mutex *mutex)
{
    if (mutex->holder || mutex->waiters > 0)
        return;
    id_table_remove(&replay->mutexes, mutex->id);
    pool_give(&replay->pools[MUTEX_POOL], mutex);
}

void mutex_request(struct replay *replay, struct thread *thread, const struct span *span)
{
    const struct team *team = thread->top->member->team;

    /* Inside a barrier or an MPI call, as in a user's reduction, the time stays theirs. */
    if (!thread->counted || thread->top->activity != ACTIVITY_WORK)
        return;
    struct mutex *mutex = find_or_create(replay, span);
    mutex->waiters++;
    mutex->ordered = span->kind == KIND_ORDERED && team->size > 1;
    mutex->share = team->size > 1 ? team->share : replay->share;
    thread->awaited = mutex;
    thread->awaited_site = ledger_site(replay->ledger, span->site);
    thread_note_call(replay, thread, thread->awaited_site);
}

int64_t mutex_take_wait(struct replay *replay, struct thread *thread, struct site_ledger **holder)
{
    struct mutex *mutex = thread->awaited;
    int64_t seen_ns = thread->held_seen;

    advance(mutex, replay->now);
    thread->held_seen = mutex->held_ns;
    *holder = mutex->site;
    return mutex->held_ns - seen_ns;
}

void mutex_stop_waiting(struct replay *replay, struct thread *thread)
{
    struct mutex *mutex = thread->awaited;

    advance(mutex, replay->now);
    mutex->waiters--;
    thread->awaited = NULL;
    thread_refresh(replay, thread);
    drop_if_unused(replay, mutex);
}

void mutex_acquire(struct replay *replay, struct thread *thread, const struct span *span)
{
    struct mutex *mutex = find_or_create(replay, span);

    mutex->holder = thread;
    mutex->site = ledger_site(replay->ledger, span->site);
    mutex->hold_start_ns = replay->now_ns;
    mutex->work_before_ns = program_time_ns(thread->spent_ns);
    mutex->preempted_before_ns = thread->spent_ns[CLASS_PREEMPTED];
}

void mutex_judge_last_hold(struct replay *replay, struct thread *thread)
{
    /* A release that was reported late has been moved to before the reading that came with it. */
    enum { LATE_READING_NS = 50000 };
    struct costly_hold *hold = &thread->hold;
    const int64_t off_ns = thread->spent_ns[CLASS_PREEMPTED] - hold->preempted_before_ns;

    if (off_ns == 0 || hold->duration_ns == 0 || replay->now - hold->end > LATE_READING_NS)
        return;
    const double part = MIN((double)off_ns / (double)hold->duration_ns, 1);
    const int64_t ns = MIN(llround(part * (double)hold->cost_ns) - hold->excused_ns,
                           hold->site->profile.time_ns[CLASS_LOCK]);

    site_blame(hold->site, CLASS_LOCK, -ns, hold->share);
    site_blame(hold->site, CLASS_PREEMPTED, ns, hold->share);
    hold->excused_ns += ns;
    replay->excused_lock_wait_ns += ns;
}

void mutex_release(struct replay *replay, struct thread *thread, const struct span *span)
{
    struct mutex *mutex = id_table_find(&replay->mutexes, span->mutex.id);

    if (!mutex || mutex->holder != thread)
        return;
    advance(mutex, replay->now);
    loss_offer(&mutex->site->losses[CAUSE_LOCK], mutex->hold_cost_ns,
               instance_until_now(replay, thread, mutex->hold_start_ns));
    mutex->site->held_ns += (double)(replay->now_ns - mutex->hold_start_ns);
    floor_note_hold(thread->top->member->team, mutex->id, mutex->site,
                    program_time_ns(thread->spent_ns) - mutex->work_before_ns);
    if (mutex->hold_cost_ns > 0) {
        thread->hold = (struct costly_hold){.site = mutex->site,
                                            .share = mutex->share,
                                            .end = replay->now,
                                            .duration_ns = replay->now_ns - mutex->hold_start_ns,
                                            .cost_ns = mutex->hold_cost_ns,
                                            .preempted_before_ns = mutex->preempted_before_ns};
        mutex_judge_last_hold(replay, thread);
    }
    mutex->hold_cost_ns = 0;
    mutex->holder = NULL;
    drop_if_unused(replay, mutex);
}
