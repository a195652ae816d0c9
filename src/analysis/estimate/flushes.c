#include "analysis/estimate/flushes.h"

#include <math.h>

void flushes_init(struct flushes *flushes, const struct trace *trace)
{
    *flushes =
        (struct flushes){g_new0(double, trace->sites->len), g_new0(double, trace->sites->len)};
}

void flushes_add(struct flushes *flushes, const struct ledger *excerpt, bool has_pause,
                 double weight)
{
    double *sums_ns = has_pause ? flushes->with_ns : flushes->without_ns;

    if (weight <= 0)
        return;
    flushes->lead += has_pause ? -1 : 1;
    for (size_t i = 0; i < excerpt->trace->sites->len; i++)
        if (excerpt->sites[i])
            sums_ns[i] += weight * (double)MAX(excerpt->sites[i]->profile.time_ns[CLASS_TRACER], 0);
}

void flushes_finish(struct flushes *flushes, struct ledger *sum)
{
    const size_t count = sum->trace->sites->len;
    double with_ns = 0;
    double without_ns = 0;

    for (size_t i = 0; i < count; i++) {
        with_ns += flushes->with_ns[i];
        without_ns += flushes->without_ns[i];
    }
    /* If most have a pause, there is nothing to even out. */
    for (size_t i = 0; flushes->lead > 0 && without_ns > 0 && i < count; i++)
        if (sum->sites[i])
            sum->sites[i]->profile.time_ns[CLASS_TRACER] +=
                llround(with_ns * flushes->without_ns[i] / without_ns - flushes->with_ns[i]);
    g_free(flushes->with_ns);
    g_free(flushes->without_ns);
}
