#include "analysis/replay/phases.h"

#include <math.h>
#include <string.h>

#include "analysis/replay/charge.h"

/* How far two threads' clocks may put a departure from a barrier before the last arrival. */
enum { CLOCK_SKEW_NS = 1000 };

struct phase_work {
    struct member *heaviest;
    int64_t most_ns;
    int64_t total_ns;
    int64_t program_ns; /* the total with its sleep and kernel time, as paths count it */
};

static struct phase_work measure_work(const struct team *team)
{
    struct phase_work work = {.heaviest = team->members};

    for (struct member *member = team->members; member; member = member->next) {
        int64_t own_ns = member->spent_ns[CLASS_WORK];

        work.total_ns += own_ns;
        work.program_ns += program_time_ns(member->spent_ns);
        if (own_ns > work.most_ns) {
            work.most_ns = own_ns;
            work.heaviest = member;
        }
    }
    return work;
}

/*
 * The loop of a `parallel for` can resolve to the line after its pragma, or under gcc to the one
 * before. A separate `for` is told apart by having a barrier of its own.
 */
static bool is_combined(const struct team *team, const struct site_ledger *construct)
{
    const struct site *region = team->site->profile.site;
    const struct site *inner = construct->profile.site;

    if (team->phases > 0 || team->site == construct || !region->file)
        return false;
    if (!team->phase.closing && team->phase.barrier_site != team->site)
        return false;
    return g_strcmp0(inner->file, region->file) == 0 && inner->line + 1 >= region->line &&
           inner->line <= region->line + 1;
}

/* The loop or sections that the phase was mostly about; NULL if none. */
static struct site_ledger *main_construct(const struct team *team, const struct phase_work *work)
{
    const struct member_phase *heaviest = &work->heaviest->phase;
    struct site_ledger *construct = heaviest->construct;

    if (!construct || construct->profile.site->index == 0)
        return NULL;
    if (is_combined(team, construct)) {
        construct->combined_with = team->site;
        return team->site;
    }
    bool dominates = heaviest->in_construct || 2 * heaviest->construct_work_ns >= work->most_ns;
    return dominates ? construct : NULL;
}

static void profile_phase(struct team *team, struct site_ledger *site,
                          const struct phase_work *work, bool is_new)
{
    for (const struct member *member = team->members; member; member = member->next)
        site_member(site, member->index)->phase_work_ns += member->spent_ns[CLASS_WORK];
    site->heaviest_work_ns += (double)work->most_ns;
    site->mean_work_ns += (double)work->total_ns * team->share;
    team->work_ns += work->total_ns;
    if (site != team->site)
        site->grain_work_ns += (double)work->total_ns;
    if (!is_new)
        return;
    site_member(site, work->heaviest->index)->heaviest++;
    site->phases++;
    team->phases++;
    if (site != team->site) {
        site->grains += team->size;
        site->team_runs++;
        site->team_threads += team->size;
    }
}

static const struct member *last_to_arrive(const struct team *team)
{
    for (const struct member *member = team->members; member; member = member->next)
        if (!member->barrier_frame)
            return member;
    return team->phase.last ? team->phase.last : team->members;
}

/*
 * How much less work the others had than the heaviest. But if the system held the last thread up
 * for longer than it was ahead, nobody waited for the heaviest.
 */
static int64_t shortfall_ns(const struct team *team, const struct phase_work *work,
                            const struct member *last)
{
    const int64_t *last_ns = last->spent_ns;
    int64_t sum_ns = 0;

    if (program_time_ns(last_ns) + last_ns[CLASS_PREEMPTED] + last_ns[CLASS_MPI] +
            last_ns[CLASS_MPI_WAIT] <=
        work->most_ns)
        return work->most_ns * team->present - work->total_ns;
    for (const struct member *member = team->members; member; member = member->next)
        sum_ns += MAX(last_ns[CLASS_WORK] - member->spent_ns[CLASS_WORK], 0);
    return sum_ns;
}

ALWAYS_INLINE void charge_delay(struct replay *replay, struct team *team, struct site_ledger *site,
                                enum time_class which, int64_t ns)
{
    replay->ledger->time_ns[which] += ns;
    if (which == CLASS_STARVED)
        team->unblamed_starved_ns += ns;
    else
        site_blame(site, which, ns, team->share);
}

/* A wait belongs with its cause, which may lie at another site than the phase is named after. */
ALWAYS_INLINE struct site_ledger *site_of_delay(const struct member *last, enum time_class which,
                                                struct site_ledger *otherwise)
{
    if (which == CLASS_LOCK && last->phase.holder)
        return last->phase.holder;
    if ((which == CLASS_BLOCKED || which == CLASS_KERNEL) && last->phase.stalled_in)
        return last->phase.stalled_in;
    if (class_is_mpi(which) && last->phase.mpi_site)
        return last->phase.mpi_site;
    return otherwise;
}

/* Waiting that uneven work does not explain is shared among whatever held up the last thread. */
static void charge_excess(struct replay *replay, struct team *team, struct site_ledger *site,
                          const struct member *last, int64_t excess_ns)
{
    int64_t delay_ns = 0;

    /* Unrolled, these look the table up at compile time. */
#pragma GCC unroll 32
    for (enum time_class which = 0; which < CLASS_COUNT; which++)
        delay_ns += class_is_delay(which) ? last->spent_ns[which] : 0;
#pragma GCC unroll 32
    for (enum time_class which = 0; which < CLASS_COUNT; which++) {
        const int64_t own_ns = last->spent_ns[which];
        int64_t ns = excess_ns;

        if (own_ns == 0 || which == CLASS_RUNTIME || !class_is_delay(which))
            continue;
        if (own_ns < delay_ns)
            ns = MIN(ns, llround((double)excess_ns * (double)own_ns / (double)delay_ns));
        /* The tracer's time is known to the nanosecond, and held nobody up for longer. */
        if (which == CLASS_TRACER)
            ns = MIN(ns, own_ns * (team->present - 1));
        charge_delay(replay, team, site_of_delay(last, which, site), which, ns);
        excess_ns -= ns;
        delay_ns -= own_ns;
    }
    /* The runtime has the rest, even if nothing is known to have held that thread up. */
    charge_delay(replay, team, site, CLASS_RUNTIME, excess_ns);
}

static void charge_waits(struct replay *replay, struct team *team, struct site_ledger *site,
                         const struct phase_work *work)
{
    const struct phase *phase = &team->phase;
    struct instance instance = instance_until_now(replay, work->heaviest->thread, phase->start_ns);
    const struct member *last = last_to_arrive(team);
    int64_t imbalance_ns = MIN(phase->unexplained_ns, shortfall_ns(team, work, last));

    replay->ledger->time_ns[CLASS_IMBALANCE] += imbalance_ns;
    site_blame(site, CLASS_IMBALANCE, imbalance_ns, team->share);
    loss_offer(&site->losses[CAUSE_IMBALANCE], imbalance_ns, instance);
    if (phase->unexplained_ns > imbalance_ns)
        charge_excess(replay, team, site, last, phase->unexplained_ns - imbalance_ns);
    if (team->unblamed_starved_ns > 0)
        tasks_blame_starvation(team, team->task_site ? team->task_site : site, instance);
    if (phase->limited_ns > 0) {
        instance.lane = team->solo_lane;
        site_blame(team->solo_site, CLASS_LIMITED, phase->limited_ns, team->share);
        loss_offer(&team->solo_site->losses[CAUSE_LIMITED], phase->limited_ns, instance);
    }
}

static void credit_critical_path(struct replay *replay, struct team *team, int64_t work_ns)
{
    struct path *path = &team->path;

    for (int i = 0; i < PATH_SITES; i++) {
        if (path->site_ns[i] == 0)
            continue;
        struct site_ledger *site = ledger_site(replay->ledger, path->site[i]);

        site->profile.critical_ns += path->site_ns[i];
        site->graph_own_ns += (double)path->site_ns[i];
        site->graph_work_ns += (double)work_ns;
        site->graph_path_ns += (double)(path->length_ns - team->phase.start_length_ns);
        path->site_ns[i] = 0;
    }
}

/* Always a call: given a constant size, gcc clears with `rep stos`, which is slow to start. */
static void clear(void *memory, size_t size)
{
    explicit_bzero(memory, size);
}

static void release(struct replay *replay, struct member *member, struct site_ledger *site)
{
    struct thread *thread = member->thread;

    member->task->path = member->team->path;
    member->phase = (struct member_phase){0};
    clear(member->spent_ns, sizeof member->spent_ns);
    if (!member->barrier_frame) {
        member->excused_until = replay->now + CLOCK_SKEW_NS;
        return;
    }
    thread->frames[member->barrier_frame].activity = ACTIVITY_RUNTIME;
    thread->frames[member->barrier_frame].site = site;
    member->barrier_frame = 0;
    thread_refresh(replay, thread);
}

static void gather(struct replay *replay, struct team *team)
{
    team_advance(team, replay->now);
    for (struct member *member = team->members; member; member = member->next) {
        const struct frame *frame = member->thread->top;

        thread_settle(replay, member->thread);
        path_keep_longer(&team->path, &member->task->path);
        if (frame->member == member)
            path_keep_longer(&team->path, &frame->task->path);
        if (member->task->children)
            task_join_children(replay, member->task);
    }
}

void phase_end(struct replay *replay, struct team *team)
{
    if (!team->members)
        return;
    gather(replay, team);

    struct phase_work work = measure_work(team);
    struct site_ledger *construct = main_construct(team, &work);
    struct site_ledger *site = construct                  ? construct
                               : team->phase.barrier_site ? team->phase.barrier_site
                                                          : team->site;
    /* A loop can be followed by a second barrier: its reduction's, or its region's. */
    bool is_new = (construct || site != team->shared_site) && replay->now > team->phase.start &&
                  !replay->has_broken_off;

    if (team->site != replay->outside)
        profile_phase(team, site, &work, is_new);
    charge_waits(replay, team, site, &work);
    floor_end_phase(replay, team, work.program_ns + team->phase.helpers_work_ns);
    if (team->outermost)
        credit_critical_path(replay, team, work.program_ns + team->phase.helpers_work_ns);
    for (struct member *member = team->members; member; member = member->next)
        release(replay, member, site);

    if (UNLIKELY(team->phase_samples))
        sample_join_end_phase(team, site);
    team->shared_site = construct;
    team->released_site = site;
    team->task_epoch++;
    team->ready = team->unfinished = 0;
    clear(&team->phase, sizeof team->phase);
    team->phase.start = replay->now;
    team->phase.start_ns = replay->now_ns;
    team->phase.start_length_ns = team->path.length_ns;
}

void phase_arrive(struct replay *replay, struct thread *thread, const struct span *barrier)
{
    struct frame *frame = thread->top;
    struct member *member = frame->member;
    struct phase *phase = &member->team->phase;

    if (member->barrier_frame || replay->now <= member->excused_until) {
        member->excused_until = -1;
        frame->activity = ACTIVITY_RUNTIME;
        return;
    }
    member->barrier_frame = (int)(frame - thread->frames);
    phase->arrived++;
    phase->last = member;
    phase->closing = barrier->barrier.type == BARRIER_CLOSING;
    if (barrier->site != 0 && !phase->closing)
        phase->barrier_site = frame->site;
    /* Where the coverage opens, the tasks that threads are running have yet to be announced. */
    if (!(barrier->flags & SPAN_BEGAN_EARLIER))
        phase_end_if_complete(replay, member->team);
}

/* One that leaves early shows that the phase is over, whatever the others' records say. */
void phase_depart(struct replay *replay, struct thread *thread, const struct span *barrier)
{
    struct member *member = thread->top->member;

    if (member->barrier_frame == thread->top - thread->frames)
        phase_end(replay, member->team);
    member->joined = barrier->barrier.type == BARRIER_CLOSING;
}
