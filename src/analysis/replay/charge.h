/* Charges a busy thread's time to classes and sites. The usual cases are inlined. */
#pragma once

#include "analysis/replay/tasks.h"
#include "analysis/replay/teams.h"

/* Finds that work or runtime time which was charged earlier was of another class. Returns how much.
 */
int64_t recharge(struct replay *replay, struct thread *thread, struct recent_charge *where,
                 enum time_class from, enum time_class to, int64_t ns);
/* The same, for time that counts as a delay in the thread's present phase. */
int64_t recharge_in_phase(struct replay *replay, struct thread *thread, struct recent_charge *where,
                          enum time_class from, enum time_class to, int64_t ns);
struct recent_charge *thread_add_recent(struct thread *thread, struct site_ledger *site);

/* Returns how much of the time the thread needed a CPU for. */
int64_t charge_activity(struct replay *replay, struct thread *thread, int64_t elapsed);
void thread_change_activity(struct replay *replay, struct thread *thread, enum activity activity);

ALWAYS_INLINE void charge(struct replay *replay, struct thread *thread, struct site_ledger *site,
                          enum time_class which, int64_t ns)
{
    replay->ledger->time_ns[which] += ns;
    site->profile.time_ns[which] += ns;
    thread->top->member->spent_ns[which] += ns;
    thread->spent_ns[which] += ns;
}

/* Charges what records have cost out of some time on the CPU, and returns the rest. */
ALWAYS_INLINE int64_t charge_records(struct replay *replay, struct thread *thread,
                                     struct site_ledger *site, int64_t ns)
{
    int64_t cost_ns = MIN((int64_t)((uint64_t)thread->debt_ps / 1000), ns);

    thread->debt_ps -= cost_ns * 1000;
    charge(replay, thread, site, CLASS_TRACER, cost_ns);
    return ns - cost_ns;
}

/*
 * The part of a thread's loss that is lost wall time. A team's workers are charged for its fork and
 * join as well, so there the team's earlier runs give the share.
 */
ALWAYS_INLINE double thread_share(const struct thread *thread)
{
    return UNLIKELY(thread->top->kind == KIND_FORK) ? thread->top->fork_share
                                                    : thread->top->member->team->share;
}

/* A thread meets few sites between two readings, so a search will do. */
ALWAYS_INLINE struct recent_charge *thread_recent(struct thread *thread, struct site_ledger *site)
{
    const struct member *member = thread->top->member;

    for (unsigned i = thread->recent->len; i-- > 0;) {
        struct recent_charge *recent = &g_array_index(thread->recent, struct recent_charge, i);

        if (recent->site == site && recent->index == member->index &&
            recent->share == thread_share(thread))
            return recent;
    }
    return thread_add_recent(thread, site);
}

ALWAYS_INLINE void charge_work(struct replay *replay, struct thread *thread, int64_t ns)
{
    struct frame *frame = thread->top;

    ns = charge_records(replay, thread, frame->site, ns);
    charge(replay, thread, frame->site, CLASS_WORK, ns);
    site_member(frame->site, frame->member->index)->work_ns += ns;
    thread_recent(thread, frame->site)->work_ns += ns;
    task_extend_path(frame->task, ns);
    frame->task->path.rigid_ns += frame->is_rigid ? ns : 0;
}

/* Charges the time since the thread was last settled. Call before changing its state. */
ALWAYS_INLINE void thread_settle(struct replay *replay, struct thread *thread)
{
    int64_t elapsed = replay->now - thread->since;

    thread->since = replay->now;
    if (elapsed > 0 && thread->activity != ACTIVITY_WORK)
        charge_activity(replay, thread, elapsed);
    else if (elapsed > 0)
        charge_work(replay, thread, elapsed);
}

ALWAYS_INLINE bool is_active(enum activity activity)
{
    return activity == ACTIVITY_WORK || activity == ACTIVITY_RUNTIME;
}

/* Call after changing a thread's state. */
ALWAYS_INLINE void thread_refresh(struct replay *replay, struct thread *thread)
{
    enum activity activity = thread->top->activity;

    if (UNLIKELY(thread->awaited) && activity != ACTIVITY_IDLE)
        activity = ACTIVITY_MUTEX;
    if (UNLIKELY(!thread->counted))
        activity = ACTIVITY_IDLE;
    if (is_active(activity) && is_active(thread->activity))
        thread->activity = activity;
    else if (activity != thread->activity ||
             (thread->waits_in && thread->waits_in != thread->top->member->team))
        thread_change_activity(replay, thread, activity);
}
