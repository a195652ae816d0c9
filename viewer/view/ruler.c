#include "view/ruler.h"

#include <inttypes.h>

#define SECOND_NS INT64_C(1000000000)

enum { MOST_STEPS_FROM_ZERO = 10000 };

static int64_t unit_for(int64_t ns)
{
    int64_t unit_ns = SECOND_NS;

    while (unit_ns > 1 && unit_ns > ns)
        unit_ns /= 1000;
    return unit_ns;
}

/* With as many decimals as multiples of `step_ns` need. */
static char *in_unit(const char *sign, int64_t ns, int64_t unit_ns, int64_t step_ns)
{
    const char *unit = unit_ns == SECOND_NS ? "s"
                       : unit_ns == 1000000 ? "ms"
                       : unit_ns == 1000    ? "us"
                                            : "ns";
    int64_t digit_ns = unit_ns;
    int decimals = 0;

    for (; step_ns % digit_ns != 0; digit_ns /= 10)
        decimals++;
    if (decimals == 0)
        return g_strdup_printf("%s%" PRId64 " %s", sign, ns / unit_ns, unit);
    return g_strdup_printf("%s%" PRId64 ".%0*" PRId64 " %s", sign, ns / unit_ns, decimals,
                           ns % unit_ns / digit_ns, unit);
}

static int64_t round_step(int64_t least_ns)
{
    int64_t power = 1;

    while (5 * power < least_ns)
        power *= 10;
    return power >= least_ns ? power : 2 * power >= least_ns ? 2 * power : 5 * power;
}

struct ruler ruler_new(struct interval range, int most_ticks)
{
    const int64_t length_ns = range.end_ns - range.start_ns;
    struct ruler ruler = {
        .step_ns = round_step(length_ns / MAX(most_ticks, 1)),
        .unit_ns = length_ns >= SECOND_NS / 10 ? SECOND_NS : unit_for(length_ns),
    };

    ruler.first_ns = (range.start_ns + ruler.step_ns - 1) / ruler.step_ns * ruler.step_ns;
    if (range.end_ns / ruler.step_ns > MOST_STEPS_FROM_ZERO)
        ruler.origin_ns = range.start_ns - range.start_ns % (1000 * ruler.unit_ns);
    return ruler;
}

char *ruler_label(const struct ruler *ruler, int64_t time_ns)
{
    return in_unit(ruler->origin_ns ? "+" : "", time_ns - ruler->origin_ns, ruler->unit_ns,
                   ruler->step_ns);
}

char *exact_time_text(int64_t ns)
{
    return in_unit("", ns, ns == 0 ? SECOND_NS : unit_for(ns), ns);
}
