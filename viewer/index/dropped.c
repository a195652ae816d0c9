#include "index/dropped.h"

size_t dropped_first_after(const struct process *process, int64_t time_ns)
{
    const size_t kept = process_kept_at(process, time_ns);

    return kept - (kept > 0 && process_dropped(process, kept - 1).end_ns > time_ns);
}

struct interval lane_dropped(const struct lane_index *lane, size_t index)
{
    const struct interval dropped = process_dropped(lane->lane->process, index);
    const int64_t start_ns = MAX(dropped.start_ns, lane->range.start_ns);

    return (struct interval){start_ns, MAX(MIN(dropped.end_ns, lane->range.end_ns), start_ns)};
}

double lane_dropped_work_ns(const struct lane_index *lane)
{
    double sum_ns = 0;

    for (size_t i = 0; i < lane->lane->process->dropped->len && lane_dropped_totals(lane, i); i++) {
        sum_ns += coarse_time_ns(lane_dropped_totals(lane, i), ACTIVITY_WORK);
        if (lane_own_activity(lane->lane) == ACTIVITY_WORK)
            sum_ns -= (double)interval_ns(lane_dropped(lane, i));
    }
    return sum_ns;
}

struct interval dropped_nearest_kept(const struct index *index, struct interval view)
{
    const int64_t middle_ns = view.start_ns + interval_ns(view) / 2;
    struct interval best = {0};
    int64_t best_distance_ns = INT64_MAX;

    for (size_t l = 0; l < index->lane_count; l++) {
        const struct process *process = index->lanes[l].lane->process;
        const size_t next = process_kept_at(process, middle_ns);

        for (size_t i = MAX(next, 1) - 1; process->dropped->len > 0 && i <= next; i++) {
            const struct interval kept = process_kept(process, i);
            const int64_t distance_ns =
                MAX(MAX(kept.start_ns - middle_ns, middle_ns - kept.end_ns), 0);

            if (interval_ns(kept) > 0 && distance_ns < best_distance_ns) {
                best = kept;
                best_distance_ns = distance_ns;
            }
        }
    }
    return best;
}
