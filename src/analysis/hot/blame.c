#include "analysis/hot/blame.h"

#include "base/order.h"

int64_t blamed_ns(const struct hot_line *line, enum blame blame)
{
    switch (blame) {
    case BLAME_ALL:
        return line->time_ns;
    case BLAME_SLEEP:
        return line->asleep_ns;
    case BLAME_KERNEL:
        return line->kernel_ns;
    case BLAME_SLEEP_AND_KERNEL:
        return line->asleep_ns + line->kernel_ns;
    case BLAME_ATOMIC:
        return line->atomic_ns;
    }
    g_assert_not_reached();
}

static enum blame blame_for(const struct finding *finding)
{
    const enum cause cause = finding->cause;

    if (finding->remedy == REMEDY_AVOID_ATOMIC)
        return BLAME_ATOMIC;
    return cause == CAUSE_BLOCKED      ? BLAME_SLEEP
           : cause == CAUSE_KERNEL     ? BLAME_KERNEL
           : cause == CAUSE_CONTENTION ? BLAME_SLEEP_AND_KERNEL
                                       : BLAME_ALL;
}

static int by_blamed_time(const void *a, const void *b, void *blame)
{
    const int64_t left = blamed_ns(a, *(enum blame *)blame);
    const int64_t right = blamed_ns(b, *(enum blame *)blame);

    return COMPARE(right, left);
}

struct blamed_lines lines_to_blame(const struct hot *hot, const struct finding *finding)
{
    /* Page faults are one finding, wherever they were. */
    const bool is_of_run = finding->cause == CAUSE_KERNEL && finding->is_spread;
    struct blamed_lines blamed = {blame_for(finding),
                                  is_of_run ? hot_of_run(hot) : hot_of_finding(hot, finding)};
    unsigned count = 0;

    g_array_sort_with_data(blamed.lines, by_blamed_time, &blamed.blame);
    while (count < blamed.lines->len &&
           blamed_ns(hot_line_at(blamed.lines, count), blamed.blame) > 0)
        count++;
    if (count > 0)
        g_array_set_size(blamed.lines, count);
    else
        blamed.blame = BLAME_ALL;
    return blamed;
}
