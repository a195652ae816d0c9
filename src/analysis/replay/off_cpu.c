#include "analysis/replay/off_cpu.h"

#include <math.h>

#include "analysis/replay/charge.h"
#include "analysis/replay/idle.h"
#include "analysis/replay/mutexes.h"
#include "analysis/replay/readings.h"
#include "analysis/replay/system_time.h"

enum {
    /* Below this the recorder does not ask whether time off the CPU was preemption. */
    LEAST_SLEEP_NS = 50000,
    /* Threads sleep in the runtime all the time, but this long only if the process is stopped. */
    STOPPED_NS = 100000000,
};

static struct recent_charge *recent_at(const struct thread *thread, unsigned index)
{
    return &g_array_index(thread->recent, struct recent_charge, index);
}

/*
 * A long preemption lies in the gap between records that ends at the reading. Whatever the thread's
 * own work or runtime time in that gap could not hold fell in its waiting, where it cost nothing,
 * or else somewhere earlier since the previous reading.
 */
static void place_other_preemption(struct replay *replay, struct thread *thread, int64_t active_ns)
{
    int64_t gap = replay->now - thread->last_record;
    int64_t waited_ns = thread->activity == ACTIVITY_WORK ? 0 : MAX(gap - active_ns, 0);
    int64_t in_wait_ns = MIN(thread->unplaced_ns, waited_ns);
    int64_t earlier = replay->now - thread->last_reading - active_ns - waited_ns;
    int64_t rest_ns = MIN(thread->unplaced_ns - in_wait_ns, earlier);

    thread->woken_late_ns = thread->activity == ACTIVITY_IDLE ? in_wait_ns : 0;
    thread->unplaced_ns = 0;
    for (unsigned i = 0; rest_ns > 0 && i < thread->recent->len; i++) {
        struct recent_charge *recent = recent_at(thread, i);
        double part = (double)rest_ns / (double)earlier;

        recharge_in_phase(replay, thread, recent, CLASS_WORK, CLASS_PREEMPTED,
                          llround(part * (double)recent->work_ns));
        recharge_in_phase(replay, thread, recent, CLASS_RUNTIME, CLASS_PREEMPTED,
                          llround(part * (double)recent->runtime_ns));
    }
}

static int64_t charge_sleep(struct replay *replay, struct thread *thread,
                            struct recent_charge *where, enum time_class from, int64_t ns)
{
    ns = recharge_in_phase(replay, thread, where, from, CLASS_BLOCKED, ns);
    if (ns > 0 && where->site != replay->outside)
        thread->top->member->phase.stalled_in = where->site;
    where->asleep_ns += ns;
    where->site->asleep_ns += (double)ns;
    return ns;
}

/*
 * Outside all regions a thread may be waiting for another that runs teams, or sleep beside others
 * of its kind. Only sleep that no team ran beside makes the run longer.
 */
static void judge_serial_sleep(struct replay *replay, int64_t ns)
{
    const int64_t alone_ns = MIN(ns, serial_elapsed_ns(replay)) / MAX(replay->busy, 1);

    replay->outside->losses[CAUSE_BLOCKED].gain_ns -= (double)(ns - alone_ns);
    replay->serial.asleep_ns += alone_ns;
}

/*
 * Whether a thread spins or sleeps while it waits is not known, so only work beyond all its time on
 * the CPU is surely sleep. That too is placed in the last gap first.
 */
static void place_sleep(struct replay *replay, struct thread *thread, int64_t running_ns,
                        int64_t work_in_gap_ns)
{
    int64_t work_ns = 0;

    for (unsigned i = 0; i < thread->recent->len; i++)
        work_ns += recent_at(thread, i)->work_ns;
    int64_t asleep_ns = work_ns - running_ns;
    if (asleep_ns < LEAST_SLEEP_NS)
        return;
    if (work_in_gap_ns > 0) {
        const int64_t ns = charge_sleep(replay, thread, thread_recent(thread, thread->top->site),
                                        CLASS_WORK, MIN(asleep_ns, work_in_gap_ns));

        if (thread->top->site == replay->outside)
            judge_serial_sleep(replay, ns);
        asleep_ns -= ns;
        work_ns -= ns;
    }
    for (unsigned i = 0; asleep_ns > 0 && i < thread->recent->len; i++) {
        struct recent_charge *recent = recent_at(thread, i);
        double part = (double)asleep_ns / (double)work_ns;

        charge_sleep(replay, thread, recent, CLASS_WORK, llround(part * (double)recent->work_ns));
    }
}

static void charge_stop(struct replay *replay, struct thread *thread, int64_t ns)
{
    if (ns >= STOPPED_NS)
        charge_sleep(replay, thread, thread_recent(thread, thread->top->site), CLASS_RUNTIME, ns);
}

/* Charges the time up to a reading, of which the thread spent so much on and waiting for a CPU. */
static void settle(struct replay *replay, struct thread *thread, int64_t running_ns,
                   int64_t preempted_ns)
{
    const int64_t work_before_ns = thread->spent_ns[CLASS_WORK];
    const int64_t runtime_before_ns = thread->spent_ns[CLASS_RUNTIME];

    thread->unplaced_ns = preempted_ns;
    const int64_t active_ns = charge_activity(replay, thread, replay->now - thread->since);
    const int64_t work_ns = thread->spent_ns[CLASS_WORK] - work_before_ns;
    const int64_t runtime_ns = thread->spent_ns[CLASS_RUNTIME] - runtime_before_ns;

    thread->since = replay->now;
    place_other_preemption(replay, thread, active_ns);
    if (!process_can_see(replay->process, CAPABILITY_PREEMPTION))
        return;
    place_sleep(replay, thread, running_ns, work_ns);
    if (thread->activity == ACTIVITY_RUNTIME)
        charge_stop(replay, thread, runtime_ns - running_ns);
}

static void take_reading(struct replay *replay, struct thread *thread,
                         struct partial_reading reading)
{
    const double preempted = reading.preempted_ns;
    const double running = reading.running_ns;
    const int64_t seen_ns = replay->now - thread->last_reading;
    /* A reading reaches back past the start of the coverage, or across a pause. */
    const double part =
        preempted + running > (double)seen_ns ? (double)seen_ns / (preempted + running) : 1;
    const int64_t running_ns = (int64_t)(part * running);
    const int64_t preempted_ns = (int64_t)(part * preempted);
    const int64_t asleep_ns = seen_ns - running_ns - preempted_ns;

    if (!thread->counted)
        return;
    thread->has_readings = true;
    thread->profile->running_ns += running_ns;
    thread->profile->preempted_ns += preempted_ns;
    thread->slept_idle_ns = thread->activity == ACTIVITY_IDLE ? asleep_ns : 0;
    if (thread->activity == ACTIVITY_IDLE)
        thread->profile->spun_ns += MAX(running_ns - (thread->since - thread->last_reading), 0);
    system_time_close_if_over(replay, thread);
    settle(replay, thread, running_ns, preempted_ns);
    mutex_judge_last_hold(replay, thread);
    system_time_take_reading(replay, thread, running_ns, asleep_ns);
    thread->period.seen_part = part * reading.part;
    thread->last_reading = replay->now;
}

void off_cpu_read(struct replay *replay, struct thread *thread, const struct span *stats)
{
    const struct partial_reading *first = g_steal_pointer(&thread->first_reading);

    take_reading(
        replay, thread,
        first ? *first
              : (struct partial_reading){true, 1, 1000.0 * (double)stats->sched_stats.running_us,
                                         1000.0 * (double)stats->sched_stats.preempted_us});
}

void off_cpu_resume(const struct replay *replay, struct thread *thread)
{
    const struct lane *lane = thread->profile->lane;
    const struct partial_reading *first = &replay->excerpt.edges[lane->number].first;

    thread->first_reading = first->is_known ? first : NULL;
    thread->has_readings = lane->start_ns < replay->start_ns;
}

static struct partial_reading next_reading(const struct replay *replay, const struct thread *thread)
{
    const struct lane *lane = thread->profile->lane;
    const int64_t offset_ns = replay->now_ns - replay->now;

    if (replay->excerpt.breaks_off)
        return replay->excerpt.edges[lane->number].next;
    if (!thread->counted || !process_can_see(replay->process, CAPABILITY_PREEMPTION))
        return (struct partial_reading){0};
    const struct reading_start start = {thread->last_reading + offset_ns,
                                        thread->last_record + offset_ns};
    const struct partial_reading next = reading_across(lane, start, replay->now_ns);

    return next.is_known
               ? next
               : reading_from_samples(replay->sample_join.samples, lane,
                                      (struct interval){start.read_at_ns, replay->now_ns});
}

void off_cpu_break_off(struct replay *replay)
{
    for (size_t i = 0; i < replay->process->lanes->len; i++) {
        struct thread *thread = replay->threads[i];

        if (!thread)
            continue;
        const struct partial_reading next = next_reading(replay, thread);

        if (next.is_known)
            take_reading(replay, thread, next);
    }
}

void off_cpu_begin(struct replay *replay, struct thread *thread)
{
    if (thread->has_readings)
        return;
    thread_settle(replay, thread);
    g_array_set_size(thread->recent, 0);
    thread->has_readings = true;
    thread->last_reading = thread->period.start = replay->now;
}

void off_cpu_explain_start(struct replay *replay, struct thread *thread, int64_t delay_ns)
{
    const int64_t late_ns = MIN(thread->woken_late_ns, delay_ns);

    if (late_ns > 0)
        recharge_in_phase(replay, thread, thread_recent(thread, thread->top->site), CLASS_RUNTIME,
                          CLASS_PREEMPTED, late_ns);
    charge_stop(replay, thread, MIN(thread->slept_idle_ns, delay_ns - late_ns));
    thread->woken_late_ns = thread->slept_idle_ns = 0;
}
