#include "analysis/estimate/neighbours.h"

#include <stdlib.h>

#include "trace/dropped.h"

/* From one stretch to the next, where the records are dense: the median. */
static double usual_spacing_ns(const struct process *process)
{
    const size_t gaps = process->dropped->len;
    g_autofree int64_t *spacings_ns = g_new(int64_t, gaps);

    for (size_t i = 0; i < gaps; i++)
        spacings_ns[i] = process_dropped(process, i).end_ns - process_kept(process, i).start_ns;
    qsort(spacings_ns, gaps, sizeof *spacings_ns, times_in_order);
    const int64_t median_ns = spacings_ns[gaps / 2];
    return (double)median_ns;
}

/*
 * The longer a stretch, the surer it was to be kept, and the fewer of its like were dropped. One
 * that outlasts the spacing stands for next to nothing but itself, and the start and the end for
 * nothing.
 */
static double likeness(const struct process *process, size_t kept, double spacing_ns)
{
    const double length = (double)interval_ns(process_kept(process, kept)) / spacing_ns;
    const bool is_an_end = kept == 0 || kept == process->dropped->len;

    if (length == 0 || (is_an_end && process->dropped->len > 1))
        return 0;
    return MAX(1 - length, 0.01 / MAX(length * length, 1));
}

double *neighbours_weights_new(const struct process *process, const struct coverage *coverage)
{
    const size_t gaps = process->dropped->len;
    const double spacing_ns = gaps > 0 ? usual_spacing_ns(process) : 0;
    double *weights = g_new0(double, process_kept_count(process));

    for (size_t gap = 0; gap < gaps; gap++) {
        const double ns = (double)coverage_length_ns(coverage, process_dropped(process, gap));
        const double both =
            likeness(process, gap, spacing_ns) + likeness(process, gap + 1, spacing_ns);

        for (size_t i = gap; both > 0 && i <= gap + 1; i++)
            weights[i] += ns * likeness(process, i, spacing_ns) / both /
                          (double)MAX(interval_ns(process_kept(process, i)), 1);
    }
    return weights;
}
