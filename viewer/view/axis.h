/* Which stretch of time is in view, and how it got there. */
#pragma once

#include "trace/trace.h"

enum { LEAST_RANGE_NS = 100, AXIS_HISTORY = 64 };

struct axis {
    struct interval extent; /* all that has a timeline */
    struct interval range;  /* always inside the extent */
    struct interval history[AXIS_HISTORY];
    int remembered;
};

/* Keeps the range where it can; a view of everything stays one. */
void axis_set_extent(struct axis *axis, struct interval extent);

/* These leave no history: they follow a wheel, a key that repeats, or a drag. */
void axis_show(struct axis *axis, struct interval range);
/* A factor above 1 zooms in. The time at `anchor`, from 0 to 1 across the view, stays put. */
void axis_zoom(struct axis *axis, double factor, double anchor);
void axis_pan(struct axis *axis, double views);

/* These can be undone. */
void axis_jump(struct axis *axis, struct interval range);
void axis_zoom_in(struct axis *axis);
/* With a margin. An instant is centred instead. */
void axis_fit(struct axis *axis, struct interval span);

/* To the previous view, or outward when there is none. */
void axis_undo(struct axis *axis);
/* Likewise, but past the views that would be a zoom inward. */
void axis_back(struct axis *axis);

static inline bool interval_equal(struct interval a, struct interval b)
{
    return a.start_ns == b.start_ns && a.end_ns == b.end_ns;
}
