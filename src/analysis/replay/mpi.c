#include "analysis/replay/mpi.h"

#include "analysis/replay/charge.h"
#include "analysis/replay/idle.h"

static enum time_class class_of(const struct thread *thread)
{
    return thread->activity == ACTIVITY_MPI_WAIT ? CLASS_MPI_WAIT : CLASS_MPI;
}

void mpi_begin(struct replay *replay, struct thread *thread)
{
    const struct mpi_call *call =
        replay->mpi.calls
            ? lane_call_after(&replay->mpi.calls[thread->profile->lane->number], replay->now_ns)
            : NULL;

    if (call && call->start_ns > replay->now_ns)
        call = NULL;
    thread->is_unmatched = call && call->flags & CALL_UNMATCHED;
    if (call && call_wait_end_ns(call) > replay->now_ns)
        thread->top->activity = ACTIVITY_MPI_WAIT;
    sample_join_begin_call(replay, thread->top->site);
}

void mpi_end_wait(struct replay *replay, struct thread *thread)
{
    thread_settle(replay, thread);
    for (struct frame *frame = thread->top; frame > thread->frames; frame--)
        if (frame->activity == ACTIVITY_MPI_WAIT)
            frame->activity = ACTIVITY_MPI;
    thread_refresh(replay, thread);
}

static bool is_solo(const struct thread *thread)
{
    for (const struct frame *frame = thread->top;
         frame > thread->frames && frame->member == thread->top->member; frame--)
        if (frame->kind == KIND_SINGLE || frame->kind == KIND_MASKED)
            return true;
    return false;
}

static void leave(struct replay *replay, struct thread *thread)
{
    struct team *team = g_steal_pointer(&thread->mpi_holds_up);

    replay->mpi.threads--;
    if (replay->mpi.last == thread)
        replay->mpi.last = NULL;
    if (!team)
        return;
    team_advance(team, replay->now);
    team->solo_in_mpi = NULL;
    team_unref(replay, team);
}

static void enter(struct replay *replay, struct thread *thread)
{
    struct member *member = thread->top->member;
    struct team *team = member->team;

    replay->mpi.threads++;
    replay->mpi.last = thread;
    thread->mpi_site = member->phase.mpi_site = thread->top->site;
    if (team->solo_in_mpi || !is_solo(thread))
        return;
    team_advance(team, replay->now);
    team->solo_in_mpi = thread;
    team->solo_mpi_site = thread->top->site;
    team->references++;
    thread->mpi_holds_up = team;
}

void mpi_change_activity(struct replay *replay, struct thread *thread, enum activity activity)
{
    idle_settle(replay);
    if (is_in_mpi(thread->activity))
        leave(replay, thread);
    if (is_in_mpi(activity))
        enter(replay, thread);
}

int64_t mpi_charge(struct replay *replay, struct thread *thread, int64_t elapsed)
{
    const enum time_class which = class_of(thread);
    const struct team *team = thread->top->member->team;
    struct site_ledger *site = thread->mpi_site;
    const int64_t preempted_ns = MIN(thread->unplaced_ns, elapsed);
    /* A record delays nobody while its rank waits for another. */
    const int64_t ns = which == CLASS_MPI ? preempted_ns + charge_records(replay, thread, site,
                                                                          elapsed - preempted_ns)
                                          : elapsed;

    charge(replay, thread, site, which, ns);
    loss_add(&site->losses[CLASSES[which].cause], ns,
             team->site == replay->outside ? replay->share : team->share);
    if (which == CLASS_MPI_WAIT)
        return 0;
    /* The class keeps it, so that it agrees with the program's own timers. */
    thread->unplaced_ns -= preempted_ns;
    site->mpi_preempted_ns += (double)preempted_ns;
    site->mpi_own_ns += (double)ns;
    site->mpi_unmatched_ns += thread->is_unmatched ? (double)ns : 0;
    return elapsed;
}

bool mpi_charge_idle(struct replay *replay, int64_t elapsed)
{
    const struct thread *caller = replay->mpi.last;
    const int64_t idle_ns = MAX(replay->peak - replay->busy, 0) * elapsed;

    if (replay->active.tail || replay->mpi.threads < replay->busy)
        return false;
    replay->ledger->time_ns[class_of(caller)] += idle_ns;
    site_blame(caller->mpi_site, class_of(caller), idle_ns, replay->share);
    /* The serial stretch leaves this time out. */
    replay->serial.start += elapsed;
    return true;
}

void mpi_charge_team_wait(struct replay *replay, struct team *team, enum time_class which,
                          int64_t ns)
{
    if (ns == 0)
        return;
    replay->ledger->time_ns[which] += ns;
    site_blame(team->solo_mpi_site, which, ns, team->share);
}
