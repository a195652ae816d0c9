/* The stretches that a thinned trace has dropped. A walk takes them for time outside all spans. */
#pragma once

#include "index/index.h"
#include "trace/dropped.h"

/* Of the lane's dropped stretch; NULL until they have been read. */
static inline const struct coarse_totals *lane_dropped_totals(const struct lane_index *lane,
                                                              size_t index)
{
    const struct coarse_totals *all = __atomic_load_n(&lane->coarse, __ATOMIC_ACQUIRE);

    return all ? &all[2 * index + 1] : NULL;
}

/* The first dropped stretch that ends after a time; their number if none does. */
size_t dropped_first_after(const struct process *process, int64_t time_ns);
/* The part of it in which the thread lived. */
struct interval lane_dropped(const struct lane_index *lane, size_t index);
/* What to add to the work that the lane's pieces have. */
double lane_dropped_work_ns(const struct lane_index *lane);

/* The kept stretch nearest to the middle of a view. Empty if nothing was dropped. */
struct interval dropped_nearest_kept(const struct index *index, struct interval view);
