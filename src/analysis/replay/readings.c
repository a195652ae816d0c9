#include "analysis/replay/readings.h"

#include "trace/cursor.h"
#include "trace/dropped.h"

/* After such a gap between records the recorder takes a reading at once. */
enum { READ_GAP_NS = 333333 };

/* Time off the CPU lay in the long gap before the reading, as far as that holds it. */
static double off_cpu_part(struct interval read, int64_t gap_start_ns, double off_ns,
                           struct interval within)
{
    const struct interval gap = {gap_start_ns, read.end_ns};
    const struct interval rest = {read.start_ns, gap_start_ns};
    const double in_gap = off_ns > 0 ? MIN((double)interval_ns(gap) / off_ns, 1) : 1;

    return in_gap * (double)interval_overlap_ns(gap, within) / (double)MAX(interval_ns(gap), 1) +
           (1 - in_gap) * (double)interval_overlap_ns(rest, within) /
               (double)MAX(interval_ns(rest), 1);
}

struct partial_reading reading_within(const struct span *stats, struct reading_start start,
                                      struct interval within)
{
    const struct interval read = {start.read_at_ns, stats->start};
    const int64_t gap_start_ns = read.end_ns - start.last_record_ns >= READ_GAP_NS
                                     ? MAX(start.last_record_ns, read.start_ns)
                                     : read.start_ns;
    const double off_ns =
        MAX((double)interval_ns(read) - 1000.0 * (double)stats->sched_stats.running_us, 0);
    const double preempted_ns = MIN(1000.0 * (double)stats->sched_stats.preempted_us, off_ns);
    const double seen_ns = (double)interval_overlap_ns(read, within);
    const double off_part = off_cpu_part(read, gap_start_ns, off_ns, within);

    return (struct partial_reading){true, seen_ns / (double)MAX(interval_ns(read), 1),
                                    MAX(seen_ns - off_part * off_ns, 0), off_part * preempted_ns};
}

/* A reading reaches back at least as far as the time that it accounts for. */
static struct reading_start reach_back(const struct span *stats, struct reading_start start)
{
    const double awake_ns =
        1000 * ((double)stats->sched_stats.running_us + (double)stats->sched_stats.preempted_us);
    const int64_t read_at_ns =
        MIN(start.read_at_ns, (int64_t)MAX((double)stats->start - awake_ns, 0));

    return (struct reading_start){
        read_at_ns, start.last_record_ns > start.read_at_ns ? start.last_record_ns : read_at_ns};
}

struct partial_reading reading_across(const struct lane *lane, struct reading_start start,
                                      int64_t end_ns)
{
    const struct interval kept =
        process_kept(lane->process, process_kept_at(lane->process, end_ns));
    const struct interval within = {start.read_at_ns, end_ns};
    struct partial_reading seen = {0};

    if (end_ns < kept.start_ns || end_ns >= kept.end_ns)
        return seen;
    struct lane_cursor *cursor = lane_cursor_new(lane, end_ns, kept.end_ns + 1);

    for (struct event event; !seen.is_known && lane_cursor_next(cursor, &event);) {
        if (event.span->kind == KIND_SCHED_STATS)
            seen = reading_within(event.span, reach_back(event.span, start), within);
        else if (event.time_ns > end_ns && !kind_has(event.span->kind, TRAIT_KERNEL))
            start.last_record_ns = event.time_ns;
    }
    lane_cursor_free(cursor);
    return seen;
}

struct partial_reading reading_from_samples(const struct samples *samples, const struct lane *lane,
                                            struct interval within)
{
    int64_t asleep_ns = 0;

    for (size_t i = samples->count; i-- > 0 && samples->all[i].time_ns > within.start_ns;) {
        const struct stack_sample *sample = &samples->all[i];

        if (sample->lane == lane && sample->is_asleep)
            asleep_ns += interval_overlap_ns(
                (struct interval){sample->time_ns - sample->weight_ns, sample->time_ns}, within);
    }
    return (struct partial_reading){asleep_ns > 0, 1,
                                    (double)MAX(interval_ns(within) - asleep_ns, 0)};
}
