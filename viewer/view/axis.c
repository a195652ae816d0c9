#include "view/axis.h"

#include <math.h>
#include <string.h>

enum { BUTTON_ZOOM = 2, FIT_MARGIN_DIVISOR = 8 };

void axis_set_extent(struct axis *axis, struct interval extent)
{
    bool whole = interval_equal(axis->range, axis->extent);

    extent.end_ns = MAX(extent.end_ns, extent.start_ns + LEAST_RANGE_NS);
    axis->extent = extent;
    axis_show(axis, whole ? extent : axis->range);
}

void axis_show(struct axis *axis, struct interval range)
{
    int64_t length_ns = CLAMP(interval_ns(range), LEAST_RANGE_NS, interval_ns(axis->extent));
    int64_t start_ns =
        CLAMP(range.start_ns, axis->extent.start_ns, axis->extent.end_ns - length_ns);

    axis->range = (struct interval){start_ns, start_ns + length_ns};
}

void axis_zoom(struct axis *axis, double factor, double anchor)
{
    double old_ns = (double)interval_ns(axis->range);
    double new_ns = CLAMP(old_ns / factor, LEAST_RANGE_NS, (double)interval_ns(axis->extent));
    int64_t start_ns = axis->range.start_ns + llround((old_ns - new_ns) * anchor);

    axis_show(axis, (struct interval){start_ns, start_ns + llround(new_ns)});
}

void axis_pan(struct axis *axis, double views)
{
    int64_t shift_ns = llround((double)interval_ns(axis->range) * views);

    axis_show(axis,
              (struct interval){axis->range.start_ns + shift_ns, axis->range.end_ns + shift_ns});
}

static void remember(struct axis *axis, struct interval before)
{
    if (interval_equal(before, axis->range))
        return;
    if (axis->remembered == AXIS_HISTORY)
        memmove(axis->history, axis->history + 1, --axis->remembered * sizeof *axis->history);
    axis->history[axis->remembered++] = before;
}

void axis_jump(struct axis *axis, struct interval range)
{
    struct interval before = axis->range;

    axis_show(axis, range);
    remember(axis, before);
}

void axis_zoom_in(struct axis *axis)
{
    struct interval before = axis->range;

    axis_zoom(axis, BUTTON_ZOOM, 0.5);
    remember(axis, before);
}

void axis_fit(struct axis *axis, struct interval span)
{
    int64_t margin_ns = interval_ns(span) > 0
                            ? MAX(interval_ns(span) / FIT_MARGIN_DIVISOR, LEAST_RANGE_NS / 2)
                            : interval_ns(axis->range) / 2;

    axis_jump(axis, (struct interval){span.start_ns - margin_ns, span.end_ns + margin_ns});
}

static void go_back(struct axis *axis, int64_t least_ns)
{
    const struct interval before = axis->range;

    for (int i = axis->remembered; i-- > 0 && interval_equal(before, axis->range);) {
        if (interval_ns(axis->history[i]) >= least_ns)
            axis_show(axis, axis->history[i]);
        if (!interval_equal(before, axis->range))
            axis->remembered = i;
    }
    if (interval_equal(before, axis->range))
        axis_zoom(axis, 1.0 / BUTTON_ZOOM, 0.5);
}

void axis_undo(struct axis *axis)
{
    go_back(axis, 0);
}

void axis_back(struct axis *axis)
{
    go_back(axis, interval_ns(axis->range));
}
