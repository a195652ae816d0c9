#include "index/delays.h"

#include "analysis/losses/ledger.h"
#include "base/order.h"
#include "trace/dropped.h"

/* Kernel time comes in ticks, and so says little of less than a period. */
enum { LEAST_SLEEP_NS = 50000, PERIOD_NS = 19000000, TICK_ERROR_NS = 20000000 };

#define LEAST_SHARE 0.02

struct usage {
    struct interval range;
    int64_t work_ns;
    double page_faults;
};

void delay_meter_init(struct delay_meter *meter, struct delays *delays, const struct lane *lane,
                      int64_t from_ns)
{
    *delays = (struct delays){g_array_new(FALSE, FALSE, sizeof(struct delay)),
                              g_array_new(FALSE, FALSE, sizeof(struct delay))};
    *meter = (struct delay_meter){delays,
                                  lane,
                                  from_ns,
                                  .reading_ns = from_ns,
                                  .usage_ns = from_ns,
                                  .period = g_array_new(FALSE, FALSE, sizeof(struct usage)),
                                  .has_begun = from_ns > lane->start_ns};
}

static void add(GArray *delays, struct interval range, double ns, int64_t work_ns,
                uint32_t situation)
{
    const double share = MIN(ns / (double)MAX(work_ns, 1), 1);
    const double work_share = (double)work_ns / (double)MAX(range.end_ns - range.start_ns, 1);

    if (share >= LEAST_SHARE && work_ns > 0 && range.start_ns < range.end_ns)
        g_array_append_vals(delays,
                            &(struct delay){range.start_ns, range.end_ns, (float)share,
                                            (float)MIN(work_share, 1), situation},
                            1);
}

static int64_t ns_of(uint64_t us, int64_t most_ns)
{
    return (int64_t)MIN(us, (uint64_t)most_ns / 1000) * 1000;
}

/* A long sleep tends to end a block, and so a piece may begin with the reading that tells of it. */
static int64_t time_of_event_before(const struct lane *lane, int64_t time_ns)
{
    int64_t from_ns = time_ns;
    int64_t found_ns = time_ns;

    for (guint i = 0; i < lane->blocks->len; i++)
        if (g_array_index(lane->blocks, struct block_entry, i).start_ns < time_ns)
            from_ns = g_array_index(lane->blocks, struct block_entry, i).start_ns;
    struct lane_cursor *cursor = lane_cursor_new(lane, from_ns, time_ns);

    for (struct event event; lane_cursor_next(cursor, &event);)
        if (event.edge != EDGE_END || !(event.span->flags & SPAN_GOES_ON))
            found_ns = event.time_ns;
    lane_cursor_free(cursor);
    return found_ns;
}

static bool reaches_dropped(const struct delay_meter *meter, int64_t from_ns, int64_t to_ns)
{
    return process_dropped_ns(meter->lane->process, (struct interval){from_ns, to_ns}) > 0;
}

static void take_reading(struct delay_meter *meter, const struct step *step, bool was_at_work)
{
    const int64_t now_ns = step->event.time_ns;
    const int64_t running_ns = ns_of(step->event.span->sched_stats.running_us, now_ns);
    const int64_t preempted_ns = ns_of(step->event.span->sched_stats.preempted_us, now_ns);
    struct interval gap = {was_at_work ? step->from_ns : now_ns, now_ns};

    if (was_at_work && gap.start_ns == meter->first_ns && meter->reading_ns == meter->first_ns) {
        gap.start_ns = time_of_event_before(meter->lane, gap.start_ns);
        meter->work_ns += meter->first_ns - gap.start_ns;
    }
    if (reaches_dropped(meter, gap.start_ns, now_ns))
        gap.start_ns = now_ns;
    const int64_t gap_ns = gap.end_ns - gap.start_ns;

    if (reaches_dropped(meter, meter->reading_ns, now_ns))
        meter->work_ns = gap_ns;
    const int64_t asleep_ns = meter->work_ns - running_ns - preempted_ns;

    if (asleep_ns >= LEAST_SLEEP_NS &&
        process_can_see(meter->lane->process, CAPABILITY_PREEMPTION)) {
        if (asleep_ns > gap_ns)
            add(meter->delays->asleep, (struct interval){meter->reading_ns, gap.start_ns},
                (double)(asleep_ns - gap_ns), meter->work_ns - gap_ns, ANY_SITUATION);
        add(meter->delays->asleep, gap, (double)asleep_ns, gap_ns, step->during);
    }
    meter->delays->running_ns = MIN(meter->delays->running_ns + running_ns, MAX_TIME);
    meter->delays->preempted_ns = MIN(meter->delays->preempted_ns + preempted_ns, MAX_TIME);
    const int64_t worked_ns = meter->work_ns - MIN(preempted_ns, gap_ns);

    meter->period_waiting_ns =
        MIN(meter->period_waiting_ns + MAX(running_ns - worked_ns, 0), MAX_TIME);
    meter->usage_work_ns += meter->work_ns;
    meter->work_ns = 0;
    meter->reading_ns = now_ns;
}

/* It goes where the page faults were, if they can explain it, and else evenly. */
static void close_period(struct delay_meter *meter)
{
    const struct usage *usages = (const struct usage *)meter->period->data;
    struct usage sum = {0};

    for (guint i = 0; i < meter->period->len; i++) {
        sum.work_ns += usages[i].work_ns;
        sum.page_faults += usages[i].page_faults;
    }
    const int64_t balance_ns =
        meter->balance_ns + meter->period_system_ns - meter->period_waiting_ns;
    const int64_t faults_ns =
        (int64_t)MIN(sum.page_faults * QUICK_PAGE_FAULT_NS, (double)meter->period_system_ns);
    const int64_t system_ns = MIN(MAX(faults_ns, balance_ns), sum.work_ns);
    const bool by_faults = (double)system_ns <= sum.page_faults * SLOW_PAGE_FAULT_NS;

    for (guint i = 0; system_ns > 0 && i < meter->period->len; i++) {
        const double part = by_faults ? usages[i].page_faults / sum.page_faults
                                      : (double)usages[i].work_ns / (double)sum.work_ns;

        add(meter->delays->in_kernel, usages[i].range, part * (double)system_ns, usages[i].work_ns,
            ANY_SITUATION);
    }
    meter->balance_ns = CLAMP(balance_ns - system_ns, -TICK_ERROR_NS, 0);
    meter->period_waiting_ns = meter->period_system_ns = 0;
    g_array_set_size(meter->period, 0);
}

static void take_usage(struct delay_meter *meter, const struct event *event)
{
    const struct usage usage = {{meter->usage_ns, event->time_ns},
                                meter->usage_work_ns,
                                (double)event->span->usage.page_faults};

    if (reaches_dropped(meter, meter->usage_ns, event->time_ns)) {
        meter->usage_ns = event->time_ns;
        meter->usage_work_ns = 0;
        return;
    }
    g_array_append_val(meter->period, usage);
    meter->period_system_ns +=
        ns_of(event->span->usage.system_us, event->time_ns - meter->usage_ns);
    meter->usage_ns = event->time_ns;
    meter->usage_work_ns = 0;
    if (event->time_ns - g_array_index(meter->period, struct usage, 0).range.start_ns >= PERIOD_NS)
        close_period(meter);
}

void delay_meter_read(struct delay_meter *meter, const struct step *step, bool was_at_work)
{
    const enum kind kind = step->event.span->kind;

    if (kind == KIND_SCHED_STATS) {
        take_reading(meter, step, was_at_work);
    } else if (kind == KIND_USAGE) {
        take_usage(meter, &step->event);
    } else if (kind == KIND_CPU && !meter->has_begun) { /* readings count from here */
        meter->work_ns = 0;
        meter->reading_ns = meter->usage_ns = step->event.time_ns;
    }
    meter->has_begun = true;
}

void delay_meter_finish(struct delay_meter *meter)
{
    close_period(meter);
    g_array_unref(meter->period);
}

guint delays_find(const GArray *delays, int64_t time_ns)
{
    return FIRST_WHERE(i, delays->len, g_array_index(delays, struct delay, i).end_ns > time_ns);
}
