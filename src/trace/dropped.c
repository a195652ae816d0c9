#include "trace/dropped.h"

#include "base/order.h"
#include "trace/store.h"

/* Empty if nothing is missing before the block. */
static struct interval gap_before(const struct lane *lane, size_t index)
{
    const struct block_entry *entry = lane_block(lane, index);
    const int64_t start_ns = index > 0 ? entry[-1].end_ns : lane->start_ns;

    return (struct interval){entry->follows ? entry->start_ns : start_ns, entry->start_ns};
}

void process_find_dropped(struct process *process)
{
    GArray *dropped = process->dropped;

    for (unsigned l = 0; process->is_thinned && l < process->lanes->len; l++) {
        for (unsigned b = 0; b < process_lane(process, l)->blocks->len; b++) {
            struct interval gap = gap_before(process_lane(process, l), b);

            gap.start_ns = MAX(gap.start_ns, process->window.start_ns);
            gap.end_ns = MIN(gap.end_ns, process->window.end_ns);
            if (gap.start_ns < gap.end_ns)
                g_array_append_val(dropped, gap);
        }
    }
    intervals_unite(dropped);
}

struct interval process_kept(const struct process *process, size_t index)
{
    return (struct interval){
        index > 0 ? process_dropped(process, index - 1).end_ns : process->window.start_ns,
        index < process->dropped->len ? process_dropped(process, index).start_ns
                                      : process->window.end_ns};
}

size_t process_kept_at(const struct process *process, int64_t time_ns)
{
    return FIRST_WHERE(i, process->dropped->len, process_dropped(process, i).start_ns > time_ns);
}

int64_t process_dropped_ns(const struct process *process, struct interval within)
{
    int64_t sum_ns = 0;

    for (size_t i = MAX(process_kept_at(process, within.start_ns), 1) - 1;
         i < process->dropped->len && process_dropped(process, i).start_ns < within.end_ns; i++)
        sum_ns += interval_overlap_ns(process_dropped(process, i), within);
    return sum_ns;
}

static struct coarse_totals difference(const struct process_store *store, const uint64_t *before,
                                       const uint64_t *after)
{
    struct coarse_totals totals = {0};

    for (int i = 0; i < METER_COUNT; i++) {
        const int64_t gain = (int64_t)(after[i] - before[i]);

        totals.gain[i] = (double)(i == METER_BACKLOG ? gain
                                  : i < METER_TIME   ? MAX(gain, 0)
                                                     : store_duration_ns(store, MAX(gain, 0)));
    }
    return totals;
}

GArray *lane_gaps(const struct lane *lane)
{
    const struct process_store *store = lane->process->store;
    GArray *gaps = g_array_new(FALSE, FALSE, sizeof(struct lane_gap));

    for (unsigned i = 0; lane->process->is_thinned && i < lane->blocks->len; i++) {
        const struct block_entry *entry = lane_block(lane, i);
        struct lane_gap gap = {gap_before(lane, i)};
        struct slice earlier = {0};
        struct slice later;

        if (gap.time.start_ns >= gap.time.end_ns)
            continue;
        if (block_entry_read_slice(entry, &later)) {
            const uint64_t read_at = MIN(later.before[METER_READ_AT], MAX_TIME);

            gap.read_at_ns = read_at > 0 ? store_time_ns(store, (int64_t)read_at) : 0;
            if (i == 0 || block_entry_read_slice(entry - 1, &earlier))
                gap.totals = difference(store, earlier.after, later.before);
        }
        g_array_append_val(gaps, gap);
    }
    return gaps;
}

/* Shares a lane's time out over its process's stretches. */
struct sharing {
    const struct process *process;
    struct coarse_totals *all;
    size_t stretch; /* the one that `now_ns` lies in */
    int64_t now_ns;
};

static int64_t stretch_end_ns(const struct sharing *sharing)
{
    const size_t index = sharing->stretch / 2;

    if (index == sharing->process->dropped->len)
        return INT64_MAX;
    const struct interval dropped = process_dropped(sharing->process, index);
    return sharing->stretch % 2 ? dropped.end_ns : dropped.start_ns;
}

/* Moves on towards a time, as far as the stretch goes. Returns the stretch's totals. */
static double *advance(struct sharing *sharing, int64_t time_ns, double *passed_ns)
{
    while (stretch_end_ns(sharing) <= sharing->now_ns)
        sharing->stretch++;
    time_ns = CLAMP(time_ns, sharing->now_ns, stretch_end_ns(sharing));
    *passed_ns = (double)(time_ns - sharing->now_ns);
    sharing->now_ns = time_ns;
    return sharing->all[sharing->stretch].gain;
}

static void spend(struct sharing *sharing, int64_t until_ns, enum activity activity)
{
    for (double passed_ns; sharing->now_ns < until_ns;) {
        double *gain = advance(sharing, until_ns, &passed_ns);

        gain[METER_TIME + activity] += passed_ns;
    }
}

/* It lies within one dropped stretch, unless the window ends in it. */
static void spend_gap(struct sharing *sharing, const struct lane_gap *gap)
{
    double passed_ns;

    spend(sharing, gap->time.start_ns, ACTIVITY_IDLE);
    double *gain = advance(sharing, gap->time.end_ns, &passed_ns);
    const double part = passed_ns / (double)(gap->time.end_ns - gap->time.start_ns);

    for (int i = 0; i < METER_COUNT; i++)
        gain[i] += part * gap->totals.gain[i];
    sharing->now_ns = MAX(sharing->now_ns, gap->time.end_ns);
}

static void count_event(struct sharing *sharing, const struct event *event)
{
    uint64_t meters[METER_TIME] = {0};
    double passed_ns;

    event_count(event, meters);
    double *gain = advance(sharing, event->time_ns, &passed_ns);
    for (int i = 0; i < METER_TIME; i++)
        gain[i] += (double)(int64_t)meters[i];
}

struct coarse_totals *lane_coarse_totals(const struct lane *lane)
{
    const struct process *process = lane->process;
    const size_t count = 2 * process_kept_count(process) - 1;
    struct sharing sharing = {process, g_new0(struct coarse_totals, count), 0,
                              MAX(lane->start_ns, process->window.start_ns)};
    g_autoptr(GArray) gaps = lane_gaps(lane);
    const struct lane_gap *gap = (const struct lane_gap *)gaps->data;
    struct lane_cursor *cursor = lane_cursor_of_all_records(lane);
    const int64_t end_ns = MIN(lane->end_ns, process->window.end_ns);
    unsigned next_gap = 0;

    for (bool goes_on = true; goes_on;) {
        const int64_t next_ns = MIN(lane_cursor_peek(cursor), end_ns);
        const enum activity activity = open_activity(lane_cursor_stack(cursor));
        struct event event;

        for (; next_gap < gaps->len && gap[next_gap].time.start_ns < next_ns; next_gap++)
            spend_gap(&sharing, &gap[next_gap]);
        spend(&sharing, next_ns, activity);
        goes_on = lane_cursor_next(cursor, &event);
        if (goes_on && (event.edge == EDGE_INSTANT || event.span->kind == KIND_TASK))
            count_event(&sharing, &event);
    }
    lane_cursor_free(cursor);
    for (size_t i = 0; lane_own_activity(lane) == ACTIVITY_WORK && i < count; i++) {
        double *time_ns = sharing.all[i].gain + METER_TIME;

        sharing.all[i].serial_ns = time_ns[ACTIVITY_IDLE];
        time_ns[ACTIVITY_WORK] += time_ns[ACTIVITY_IDLE];
        time_ns[ACTIVITY_IDLE] = 0;
    }
    return sharing.all;
}
