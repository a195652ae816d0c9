#include "analysis/replay/threads.h"

#include "analysis/replay/off_cpu.h"
#include "analysis/replay/spans.h"
#include "analysis/replay/system_time.h"
#include "analysis/replay/teams.h"

enum { FIRST_FRAMES = 8 };

/* It has been idle since the replay began. */
struct thread *thread_new(struct replay *replay, unsigned lane)
{
    struct thread *thread = replay->threads[lane] = g_new0(struct thread, 1);
    const int64_t start = coverage_clock(replay->coverage, replay->start_ns);

    thread->profile = &replay->profiles[lane];
    thread->recent = g_array_new(FALSE, FALSE, sizeof(struct recent_charge));
    thread->period = (struct usage_period){
        .start = start, .charges = g_array_new(FALSE, FALSE, sizeof(struct recent_charge))};
    thread->top = thread->frames = g_new0(struct frame, FIRST_FRAMES);
    thread->frames_end = thread->frames + FIRST_FRAMES;
    thread->top->activity = lane_own_activity(thread->profile->lane);
    thread->top->site = replay->outside;
    thread->since = thread->last_record = thread->last_reading = thread->last_usage = start;
    team_enter_own(replay, thread, thread->top);
    if (replay->excerpt.edges)
        off_cpu_resume(replay, thread);
    return thread;
}

static void finish(struct replay *replay, unsigned lane)
{
    struct thread *thread = g_steal_pointer(&replay->threads[lane]);

    system_time_close(replay, thread);
    team_leave_own(replay, thread->frames);
    thread->profile->work_ns += thread->spent_ns[CLASS_WORK];
    g_array_unref(thread->recent);
    g_array_unref(thread->period.charges);
    g_free(thread->frames);
    g_free(thread);
}

void thread_retire(struct replay *replay, unsigned lane)
{
    const struct thread *thread = replay->threads[lane];

    if (thread && thread->top == thread->frames && thread->top->member->team->unfinished == 0)
        finish(replay, lane);
}

void threads_unwind(struct replay *replay)
{
    for (unsigned lane = 0; lane < replay->process->lanes->len; lane++) {
        struct thread *thread = replay->threads[lane];

        while (thread && thread->top > thread->frames) {
            struct span span = {
                .kind = thread->top->kind, .start = replay->now_ns, .flags = SPAN_GOES_ON};

            replay_step(replay, thread, EDGE_END, &span);
        }
    }
}

void threads_finish(struct replay *replay)
{
    for (unsigned lane = 0; lane < replay->process->lanes->len; lane++)
        if (replay->threads[lane])
            finish(replay, lane);
    g_free(replay->threads);
}
