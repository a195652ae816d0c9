/* Feeds a process's events, and its threads' births and deaths, to the replay. */
#include "analysis/replay/replay.h"

#include "analysis/replay/charge.h"
#include "analysis/replay/classic.h"
#include "analysis/replay/idle.h"
#include "analysis/replay/mpi.h"
#include "analysis/replay/mutexes.h"
#include "analysis/replay/off_cpu.h"
#include "analysis/replay/read_ahead.h"
#include "analysis/replay/spans.h"
#include "analysis/replay/threads.h"

enum change { CHANGE_BIRTH, CHANGE_END_OF_WAIT /* for a late rank */, CHANGE_DEATH };

struct life_change {
    int64_t time_ns;
    uint32_t lane;
    enum change what;
};

struct driver {
    struct replay replay;
    int64_t end_ns;
    bool ends_early; /* and has yet to take the readings that reach across the end */
    GArray *changes;
    size_t next_change;
    int64_t steady_until_ns; /* before this, the coverage's clock is the run's less `offset_ns` */
    int64_t offset_ns;
};

struct interval replay_range(const struct process *process, const struct coverage *coverage)
{
    int64_t start_ns = MAX(process->start_ns, coverage->range.start_ns);

    return (struct interval){start_ns, MAX(start_ns, MIN(process->end_ns, coverage->range.end_ns))};
}

/* A death comes after the events at its time, the others before them. */
static int64_t due_ns(const struct life_change *change)
{
    return change->time_ns + (change->what == CHANGE_DEATH);
}

static int compare_changes(const void *a, const void *b)
{
    const struct life_change *first = a;
    const struct life_change *second = b;

    if (first->time_ns != second->time_ns)
        return first->time_ns < second->time_ns ? -1 : 1;
    return (int)first->what - (int)second->what;
}

static void list_wait_ends(const struct replay *replay, int64_t end_ns, unsigned lane,
                           GArray *changes)
{
    const struct lane_calls *calls = &replay->mpi.calls[lane];
    const struct mpi_call *call = lane_call_after(calls, replay->start_ns);

    for (; call && call <= lane_call(calls, lane_call_count(calls) - 1) && call->start_ns < end_ns;
         call++) {
        const int64_t time_ns = call_wait_end_ns(call);

        if (time_ns > call->start_ns && time_ns < call->end_ns)
            g_array_append_val(changes, ((struct life_change){time_ns, lane, CHANGE_END_OF_WAIT}));
    }
}

static GArray *list_life_changes(const struct replay *replay, int64_t end_ns)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct life_change));

    for (unsigned i = 0; i < replay->process->lanes->len; i++) {
        const struct lane *lane = process_lane(replay->process, i);

        if (lane->end_ns < replay->start_ns || lane->start_ns > end_ns)
            continue;
        if (lane->role != ROLE_OTHER && lane->start_ns < lane->end_ns)
            g_array_append_val(changes, ((struct life_change){lane->start_ns, i, CHANGE_BIRTH}));
        g_array_append_val(changes, ((struct life_change){lane->end_ns, i, CHANGE_DEATH}));
        if (replay->mpi.calls)
            list_wait_ends(replay, end_ns, i, changes);
    }
    g_array_sort(changes, compare_changes);
    return changes;
}

static void set_time(struct driver *driver, int64_t time_ns)
{
    struct replay *replay = &driver->replay;

    replay->now_ns = CLAMP(time_ns, replay->now_ns, driver->end_ns);
    replay->now = coverage_clock(replay->coverage, replay->now_ns);
}

static void change_life(struct replay *replay, struct thread *thread, bool alive)
{
    thread_settle(replay, thread);
    if (thread->awaited)
        mutex_stop_waiting(replay, thread);
    thread->counted = alive;
    thread->last_record = thread->last_reading = replay->now;
    thread_refresh(replay, thread);
}

static void apply_change(struct replay *replay, const struct life_change *change)
{
    struct thread *thread = thread_of(replay, change->lane);

    if (change->what == CHANGE_END_OF_WAIT)
        mpi_end_wait(replay, thread);
    else if (change->what == CHANGE_BIRTH || thread->counted)
        change_life(replay, thread, change->what == CHANGE_BIRTH);
    if (change->what == CHANGE_DEATH)
        thread_retire(replay, change->lane);
}

static void advance_slowly(struct driver *driver, int64_t time_ns)
{
    struct replay *replay = &driver->replay;
    int64_t next_due_ns = INT64_MAX;

    for (; driver->next_change < driver->changes->len; driver->next_change++) {
        const struct life_change *change =
            &g_array_index(driver->changes, struct life_change, driver->next_change);

        if (due_ns(change) > time_ns) {
            next_due_ns = due_ns(change);
            break;
        }
        sample_join_until(replay, change->time_ns);
        set_time(driver, change->time_ns);
        apply_change(replay, change);
    }
    const int64_t next_sample_ns = sample_join_until(replay, time_ns);

    next_due_ns = MIN(next_due_ns, next_sample_ns);
    set_time(driver, time_ns);
    if (driver->ends_early && replay->now_ns == driver->end_ns) {
        off_cpu_break_off(replay);
        driver->ends_early = false;
        replay->has_broken_off = replay->excerpt.breaks_off;
    }

    const struct coverage_piece *piece = coverage_piece_at(replay->coverage, replay->now_ns);
    replay->is_covered = piece && piece->start_ns <= replay->now_ns;
    driver->offset_ns = replay->now_ns - replay->now;
    driver->steady_until_ns =
        replay->is_covered ? MIN(next_due_ns, MIN(piece->end_ns, driver->end_ns)) : INT64_MIN;
}

ALWAYS_INLINE void advance(struct driver *driver, int64_t time_ns)
{
    struct replay *replay = &driver->replay;

    if (LIKELY(time_ns < driver->steady_until_ns && time_ns >= replay->now_ns)) {
        replay->now_ns = time_ns;
        replay->now = time_ns - driver->offset_ns;
    } else {
        advance_slowly(driver, time_ns);
    }
}

static void replay_batch(struct driver *driver, const struct batch *batch)
{
    struct replay *replay = &driver->replay;
    const bool has_forks = process_can_see(replay->process, CAPABILITY_FORKS);
    const struct queued_event *const end = batch->events + batch->count;

    for (const struct queued_event *event = batch->events; event < end; event++) {
        advance(driver, event->span.end);
        struct thread *thread = thread_of(replay, event->lane);

        if (LIKELY(has_forks))
            replay_step(replay, thread, event->edge, &event->span);
        else
            classic_step(replay, thread, event->edge, &event->span);
    }
}

static void replay_events(struct driver *driver, const struct replay_job *job)
{
    struct replay *replay = &driver->replay;
    int64_t reported_ns = replay->start_ns;

    if (!job->advance(0, job->context))
        return;
    struct read_ahead *reader =
        read_ahead_new(job->process, replay->start_ns,
                       driver->end_ns < job->process->end_ns ? driver->end_ns : INT64_MAX);
    bool wanted = true;

    for (const struct batch *batch; wanted && (batch = read_ahead_next(reader));) {
        replay_batch(driver, batch);
        wanted = job->advance(replay->now_ns - reported_ns, job->context);
        reported_ns = replay->now_ns;
    }
    read_ahead_free(reader);
    job->advance(driver->end_ns - reported_ns, job->context);
}

static void start(struct driver *driver, const struct replay_job *job, struct ledger *ledger)
{
    struct replay *replay = &driver->replay;
    const struct process *process = job->process;
    struct interval range =
        job->excerpt ? job->excerpt->time : replay_range(process, job->coverage);

    *replay = (struct replay){.process = process,
                              .coverage = job->coverage,
                              .ledger = ledger,
                              .delays = job->delays,
                              .now = coverage_clock(job->coverage, range.start_ns),
                              .now_ns = range.start_ns,
                              .start_ns = range.start_ns,
                              .threads = g_new0(struct thread *, process->lanes->len),
                              .profiles = job->profiles,
                              .peak = job->peak,
                              .spare_helpers = job->peak - job->peak_without_helpers,
                              .outside = ledger->outside};
    replay->share = 1.0 / MAX(replay->peak, 1);
    replay->sample_join = (struct sample_join){job->samples, job->sample_states};
    replay->idle_since = replay->now;
    replay->mpi.calls = job->calls;
    ledger->accounted_ns = job->peak * (coverage_clock(job->coverage, range.end_ns) - replay->now);
    serial_begin(replay, NO_REGION);
    if (job->excerpt)
        replay->excerpt = *job->excerpt;
    driver->end_ns = range.end_ns;
    driver->ends_early = replay->excerpt.breaks_off || range.end_ns < process->end_ns ||
                         process->abrupt || process->running;
    driver->changes = list_life_changes(replay, range.end_ns);
    driver->steady_until_ns = INT64_MIN;
}

static void finish(struct driver *driver)
{
    struct replay *replay = &driver->replay;

    advance_slowly(driver, INT64_MAX);
    threads_unwind(replay);
    idle_settle(replay);
    serial_end(replay, NO_REGION);
    tasks_clear(replay);
    threads_finish(replay);
    move_time(replay->ledger->time_ns, CLASS_LOCK, CLASS_PREEMPTED, replay->excused_lock_wait_ns);
    replay->ledger->critical_path_lost |= replay->strangers > 0;

    classic_finish(replay);
    id_table_clear(&replay->mutexes, g_free);
    for (int i = 0; i < POOL_COUNT; i++)
        pool_clear(&replay->pools[i]);
    id_table_clear(&replay->teams, NULL);
    g_array_unref(driver->changes);
}

void replay_process(const struct replay_job *job, struct ledger *ledger)
{
    struct driver driver = {0};

    start(&driver, job, ledger);
    if (driver.end_ns > driver.replay.start_ns)
        replay_events(&driver, job);
    finish(&driver);
    if (!job->excerpt)
        ledger_close(ledger, replay_range(job->process, job->coverage));
}
