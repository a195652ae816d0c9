#include "analysis/replay/charge.h"

#include <string.h>

#include "analysis/replay/idle.h"
#include "analysis/replay/mpi.h"
#include "analysis/replay/mutexes.h"

/* Like `charge`, for time that counts towards a finding. */
ALWAYS_INLINE void charge_loss(struct replay *replay, struct thread *thread,
                               struct site_ledger *site, enum time_class which, int64_t ns)
{
    charge(replay, thread, site, which, ns);
    loss_add(&site->losses[CLASSES[which].cause], ns, thread_share(thread));
}

/* Charges time that the blame for is placed elsewhere. */
static void charge_unblamed(struct replay *replay, struct thread *thread, enum time_class which,
                            int64_t ns)
{
    replay->ledger->time_ns[which] += ns;
    thread->top->member->spent_ns[which] += ns;
}

static void offer_gap(struct replay *replay, struct thread *thread, struct loss *loss, int64_t ns)
{
    int64_t gap = MAX(replay->now - thread->last_record, ns);

    loss_offer(loss, ns,
               instance_until_now(replay, thread, MAX(replay->now_ns - gap, replay->start_ns)));
}

struct recent_charge *thread_add_recent(struct thread *thread, struct site_ledger *site)
{
    const struct member *member = thread->top->member;
    struct recent_charge recent = {site, member->index, thread_share(thread)};

    g_array_append_val(thread->recent, recent);
    return &g_array_index(thread->recent, struct recent_charge, thread->recent->len - 1);
}

/* System time is known by period, and the rest by reading. */
static void tell_of_delay(const struct replay *replay, const struct thread *thread,
                          enum time_class which, int64_t ns)
{
    const int64_t offset_ns = replay->now_ns - replay->now;
    const int64_t start = which == CLASS_KERNEL ? thread->period.start : thread->last_reading;
    const int64_t end = which == CLASS_KERNEL ? thread->last_reading : replay->now;

    if (replay->delays.note)
        replay->delays.note(thread->profile->lane,
                            (struct interval){start + offset_ns, end + offset_ns}, which, ns,
                            replay->delays.context);
}

int64_t recharge(struct replay *replay, struct thread *thread, struct recent_charge *where,
                 enum time_class from, enum time_class to, int64_t ns)
{
    struct site_ledger *site = where->site;

    ns = move_time(site->profile.time_ns, from, to, ns);
    if (ns == 0)
        return 0;
    move_time(replay->ledger->time_ns, from, to, ns);
    move_time(thread->spent_ns, from, to, ns);
    if (from == CLASS_RUNTIME) {
        loss_add(&site->losses[CAUSE_TOO_FINE], -ns, where->share);
    } else {
        where->work_ns -= MIN(where->work_ns, ns);
        site_member(site, where->index)->work_ns -= ns;
        tell_of_delay(replay, thread, to, ns);
    }
    loss_add(&site->losses[CLASSES[to].cause], ns, where->share);
    offer_gap(replay, thread, &site->losses[CLASSES[to].cause], ns);
    return ns;
}

int64_t recharge_in_phase(struct replay *replay, struct thread *thread, struct recent_charge *where,
                          enum time_class from, enum time_class to, int64_t ns)
{
    ns = recharge(replay, thread, where, from, to, ns);
    move_time(thread->top->member->spent_ns, from, to, ns);
    return ns;
}

/* Charges reported preemption out of some work or runtime time, and returns the rest. */
ALWAYS_INLINE int64_t charge_preemption(struct replay *replay, struct thread *thread,
                                        struct site_ledger *site, int64_t ns)
{
    int64_t off_ns = MIN(thread->unplaced_ns, ns);

    if (UNLIKELY(off_ns > 0)) {
        thread->unplaced_ns -= off_ns;
        charge_loss(replay, thread, site, CLASS_PREEMPTED, off_ns);
        offer_gap(replay, thread, &site->losses[CAUSE_PREEMPTED], off_ns);
        if (thread->activity == ACTIVITY_WORK)
            tell_of_delay(replay, thread, CLASS_PREEMPTED, off_ns);
    }
    return ns - off_ns;
}

ALWAYS_INLINE void charge_runtime(struct replay *replay, struct thread *thread,
                                  struct site_ledger *site, int64_t ns)
{
    ns = charge_records(replay, thread, site, charge_preemption(replay, thread, site, ns));
    charge_loss(replay, thread, site, CLASS_RUNTIME, ns);
    thread_recent(thread, site)->runtime_ns += ns;
}

/* These two return how much of the time was the runtime's. */
static int64_t charge_mutex_wait(struct replay *replay, struct thread *thread, int64_t elapsed)
{
    struct member_phase *phase = &thread->top->member->phase;
    struct site_ledger *holder = NULL;
    int64_t held_ns = mutex_take_wait(replay, thread, &holder);

    charge_unblamed(replay, thread, CLASS_LOCK, held_ns);
    if (held_ns > phase->holder_ns) {
        phase->holder = holder;
        phase->holder_ns = held_ns;
    }
    charge_runtime(replay, thread, thread->awaited_site, elapsed - held_ns);
    return elapsed - held_ns;
}

static int64_t charge_team_wait(struct replay *replay, struct thread *thread, int64_t elapsed)
{
    struct team *team = thread->waits_in;
    int64_t ns[TEAM_STATE_COUNT];

    team_advance(team, replay->now);
    for (int i = 0; i < TEAM_STATE_COUNT; i++) {
        ns[i] = team->clocks[i] - thread->clocks_seen[i];
        thread->clocks_seen[i] = team->clocks[i];
    }
    int64_t runtime_ns = elapsed - ns[TEAM_STARVED];
    if (thread->activity == ACTIVITY_BARRIER) {
        bool had_section = thread->top->member->phase.had_section;
        int64_t limited_ns = ns[TEAM_SOLO] + (had_section ? 0 : ns[TEAM_FEW_SECTIONS]);

        charge_unblamed(replay, thread, CLASS_LIMITED, limited_ns);
        team->phase.limited_ns += limited_ns;
        mpi_charge_team_wait(replay, team, CLASS_MPI, ns[TEAM_SOLO_IN_MPI]);
        mpi_charge_team_wait(replay, team, CLASS_MPI_WAIT, ns[TEAM_SOLO_IN_MPI_WAIT]);
        team->phase.unexplained_ns += runtime_ns - ns[TEAM_TASK_READY] - limited_ns -
                                      ns[TEAM_SOLO_IN_MPI] - ns[TEAM_SOLO_IN_MPI_WAIT];
        runtime_ns = ns[TEAM_TASK_READY];
    }
    charge_unblamed(replay, thread, CLASS_STARVED, ns[TEAM_STARVED]);
    if (runtime_ns > 0)
        charge_runtime(replay, thread, team->task_site ? team->task_site : thread->top->site,
                       runtime_ns);
    return runtime_ns;
}

int64_t charge_activity(struct replay *replay, struct thread *thread, int64_t elapsed)
{
    struct frame *frame = thread->top;

    switch (thread->activity) {
    case ACTIVITY_IDLE:
        return 0;
    case ACTIVITY_WORK:
        charge_work(replay, thread, charge_preemption(replay, thread, frame->site, elapsed));
        return elapsed;
    case ACTIVITY_RUNTIME:
        charge_runtime(replay, thread, frame->site, elapsed);
        return elapsed;
    case ACTIVITY_FLUSH:
        charge(replay, thread, frame->site, CLASS_TRACER,
               charge_preemption(replay, thread, frame->site, elapsed));
        return elapsed;
    case ACTIVITY_MUTEX:
        return charge_mutex_wait(replay, thread, elapsed);
    case ACTIVITY_MPI:
    case ACTIVITY_MPI_WAIT:
        return mpi_charge(replay, thread, elapsed);
    default:
        return charge_team_wait(replay, thread, elapsed);
    }
}

void thread_change_activity(struct replay *replay, struct thread *thread, enum activity activity)
{
    if (UNLIKELY(is_in_mpi(activity) || is_in_mpi(thread->activity)))
        mpi_change_activity(replay, thread, activity);
    if ((activity == ACTIVITY_IDLE) != (thread->activity == ACTIVITY_IDLE)) {
        idle_settle(replay);
        replay->busy += activity == ACTIVITY_IDLE ? -1 : 1;
        if (UNLIKELY(thread->profile->lane->role == ROLE_HELPER))
            replay->spare_helpers += activity == ACTIVITY_IDLE ? 1 : -1;
    }
    if (thread->waits_in) {
        team_advance(thread->waits_in, replay->now);
        thread->waits_in->waiting--;
        thread->waits_in = NULL;
    }
    thread->activity = activity;
    if (activity == ACTIVITY_BARRIER || activity == ACTIVITY_TASKWAIT) {
        struct team *team = thread->top->member->team;

        team_advance(team, replay->now);
        team->waiting++;
        thread->waits_in = team;
        memcpy(thread->clocks_seen, team->clocks, sizeof team->clocks);
    } else if (activity == ACTIVITY_MUTEX) {
        struct site_ledger *holder = NULL;

        mutex_take_wait(replay, thread, &holder);
    }
}
