/*
 * Reads one lane's events in order, holding one block in memory.
 *
 * The stream is always balanced. Spans already open at the start of the range are begun there,
 * outermost first, with SPAN_BEGAN_EARLIER (and acquired, if they were); those still open at its
 * end are ended there with SPAN_GOES_ON or SPAN_UNFINISHED. The same happens around a damaged
 * block and a dropped stretch. Spans nest, except that locks and named regions may straddle others.
 */
#pragma once

#include "format/pairing.h"
#include "trace/trace.h"

struct event {
    int64_t time_ns;
    enum edge edge;
    const struct lane *lane;
    /* Valid until the next event. `start` is the true start, even if that is before the range. */
    const struct span *span;
    int depth; /* the span's place among the lane's open spans */
};

struct lane_cursor;

/*
 * Covers from_ns <= time < to_ns, within the process's window: so adjacent ranges see each record
 * once, and 0 to INT64_MAX sees all. Starting costs the decoding of at most one block.
 */
struct lane_cursor *lane_cursor_new(const struct lane *lane, int64_t from_ns, int64_t to_ns);
/* Also has what the lane kept of the stretches that other lanes have dropped. */
struct lane_cursor *lane_cursor_of_all_records(const struct lane *lane);
void lane_cursor_free(struct lane_cursor *cursor);

/* False at the end. */
bool lane_cursor_next(struct lane_cursor *cursor, struct event *event);
/* The time of the next event; INT64_MAX at the end. */
int64_t lane_cursor_peek(const struct lane_cursor *cursor);
/* The spans open after the last event. The pointer stays the same for the cursor's life. */
const struct span_stack *lane_cursor_stack(const struct lane_cursor *cursor);
/* The CPU that the thread was last seen on; -1 when unknown. */
int lane_cursor_cpu(const struct lane_cursor *cursor);

/*
 * Ends the hold of a mutex early, giving the event for it; the lane's own end is then left out.
 * False if the lane does not hold it. For trace/merge.c, which knows who acquired it next.
 */
bool lane_cursor_release(struct lane_cursor *cursor, uint64_t mutex, int64_t time_ns,
                         struct event *event);
