/*
 * The fast path: read the counter, open or close a span, append to the columns, commit. No lock,
 * allocation or system call, and no store to memory that another thread writes.
 *
 * Each function here handles the usual case alone and leaves all others to `append_slowly`, as its
 * last act. A callback that ends in one of them thus saves no registers and builds no frame.
 *
 * A span's `end`, `flags` and unused arguments are free for the caller's notes while it is open.
 */
#pragma once

#include "core/blocks.h"
#include "guest/clock.h"

/* Taken by this layer in `span->flags`: too deep to time, and so counted as an instant. */
enum { NOTE_TOO_DEEP = 1 << 7 };

#define ARGUMENTS(...) ((const uint64_t[SPAN_ARGUMENTS]){__VA_ARGS__})

/* For a `time`: that of the call. Any time before the last record's, such as 0, means that one. */
#define NOW INT64_C(-1)

/* Records `thread->event`, whatever it takes. */
void append_slowly(struct thread *thread);
void append_end_at_depth(struct thread *thread, int depth);
/* Ends the innermost span of a kind in the thread's present region, if there is one. */
void append_end_innermost(struct thread *thread, enum kind kind);
/* Begins a span that `append_revoke` may yet turn into an instant. It takes the span's `end`. */
void append_begin_revocably(struct thread *thread, enum kind kind, uint32_t site);
/* If its block has been written meanwhile, the span ends with the thread's last record. */
void append_revoke(struct thread *thread, int depth);
int64_t append_after_gap(struct thread *thread, int64_t now);
/* Records what the kernel says of the thread. */
void append_sample(struct thread *thread, int64_t now);
/* An instant about the thread itself, which is recorded even during a pause. */
void append_bookkeeping(struct thread *thread, enum kind kind, int64_t time,
                        const uint64_t argument[SPAN_ARGUMENTS]);
/* Works out how far the fast path may go. */
void append_set_limits(struct thread *thread);
uint64_t append_measure_cost_ps(void);

/* The time for the next record. Only after a gap can the thread have been moved or preempted. */
ALWAYS_INLINE int64_t append_now(struct thread *thread)
{
    const int64_t now = clock_now();

    return LIKELY((uint64_t)(now - thread->writer.time) < LONG_STEP)
               ? now
               : append_after_gap(thread, now);
}

ALWAYS_INLINE bool recorder_is_paused(void)
{
    return atomic_load_explicit(&recorder.is_paused, memory_order_relaxed);
}

/* The innermost open span; one of no kind if there is none. */
ALWAYS_INLINE struct span *thread_top_span(const struct thread *thread)
{
    return thread->open.spans + thread->open.depth - 1;
}

ALWAYS_INLINE bool append_sample_is_due(const struct thread *thread, int64_t now)
{
    return now >= thread->next_beat ||
           (now - thread->writer.time) * SAMPLED_GAPS_PER_MS >= clock_state.units_per_ms;
}

/* True if `append_after_gap` would find nothing to record. */
ALWAYS_INLINE bool gap_is_uneventful(const struct thread *thread, int64_t now)
{
    return now >= thread->writer.time && !append_sample_is_due(thread, now) &&
           *thread->present_cpu == thread->cpu;
}

/* Settles the event's time. True if it can take the fast path. */
ALWAYS_INLINE bool event_is_quick(const struct thread *thread, struct event *event)
{
    if (UNLIKELY(thread->writer.count >= thread->quick_count))
        return false;
    event->was_timed_now = event->record.time == NOW;
    if (event->was_timed_now)
        event->record.time = clock_units(clock_counter());
    else if (event->record.time < thread->writer.time)
        event->record.time = thread->writer.time;
    return !event->was_timed_now ||
           LIKELY((uint64_t)(event->record.time - thread->writer.time) < LONG_STEP) ||
           gap_is_uneventful(thread, event->record.time);
}

/* `record_write` and the commit. */
ALWAYS_INLINE void event_append(struct thread *thread, const struct event *event)
{
    /* Read first: after a store of one byte, the compiler must assume that all has changed. */
    const struct record *record = &event->record;
    const uint64_t step = (uint64_t)(record->time - thread->writer.time);
    const size_t index = thread->writer.count;
    const uint64_t position = thread->block_position | (index + 1);
    struct live_slot *slot = thread->buffer;

    thread->writer.time = record->time;
    thread->writer.count = index + 1;
    slot->steps[index] = record_write_step(&thread->writer, step);
    slot->ops[index] = (uint8_t)OPERATION(record->edge, record->kind);
    record_write_arguments(&thread->writer, record);
    atomic_store_explicit(&slot->position, position, memory_order_release);
}

ALWAYS_INLINE void event_hand_over(struct thread *thread, const struct event *event)
{
    thread->event = *event;
    append_slowly(thread);
}

ALWAYS_INLINE struct record record_make(enum edge edge, enum kind kind, int64_t time, uint32_t site,
                                        const uint64_t argument[SPAN_ARGUMENTS])
{
    return (struct record){time, {argument[0], argument[1], argument[2]}, site, kind, edge};
}

ALWAYS_INLINE struct span *event_open(struct thread *thread, const struct event *event)
{
    const struct record *record = &event->record;
    struct span *span =
        pairing_open(&thread->open, record->kind, record->time, record->site, record->argument);

    span->flags = event->flags;
    span->end = event->note;
    return span;
}

/* Opens a span, with `flags` and with `note` in its `end`. */
ALWAYS_INLINE void append_begin_noted(struct thread *thread, enum kind kind, int64_t time,
                                      uint32_t site, const uint64_t argument[SPAN_ARGUMENTS],
                                      uint8_t flags, int64_t note)
{
    struct event event = {record_make(EDGE_BEGIN, kind, time, site, argument), .note = note,
                          .flags = flags};

    if (UNLIKELY(recorder_is_paused() ||
                 (kind_has(kind, TRAIT_STEP) && span_floats(thread_top_span(thread)))) ||
        !event_is_quick(thread, &event)) {
        event_hand_over(thread, &event);
        return;
    }
    if (kind_has(kind, TRAIT_STEP) && thread_top_span(thread)->kind == kind)
        thread->open.depth--;
    event_open(thread, &event);
    event_append(thread, &event);
}

ALWAYS_INLINE void append_begin(struct thread *thread, enum kind kind, uint32_t site,
                                const uint64_t argument[SPAN_ARGUMENTS])
{
    append_begin_noted(thread, kind, NOW, site, argument, 0, 0);
}

/* True if ending the span at `depth` ends all those inside it. */
ALWAYS_INLINE bool append_ends_plainly(const struct thread *thread, enum kind kind, int depth)
{
    for (int i = depth + 1; i < thread->open.depth; i++)
        if (kind_has(kind, TRAIT_FLOATS) || UNLIKELY(span_floats(&thread->open.spans[i])))
            return false;
    return true;
}

/* Comes before the record, or a death in between would leave the workers without their join. */
ALWAYS_INLINE void event_publish(const struct event *event)
{
    if (event->published)
        atomic_store_explicit(event->published, event->record.time, memory_order_release);
}

ALWAYS_INLINE void event_end(struct thread *thread, struct event *event)
{
    if (!append_ends_plainly(thread, event->record.kind, event->depth) ||
        !event_is_quick(thread, event)) {
        event_hand_over(thread, event);
        return;
    }
    event_publish(event);
    thread->open.depth = event->depth;
    event_append(thread, event);
}

/* Ends the span at `depth`, which is the innermost of its kind unless that floats. */
ALWAYS_INLINE void append_end(struct thread *thread, enum kind kind, int depth, int64_t time,
                              uint64_t status)
{
    event_end(thread,
              &(struct event){{time, {status}, .kind = kind, .edge = EDGE_END}, .depth = depth});
}

/* Ends it now, and stores that time for other threads, unless `published` is NULL. */
ALWAYS_INLINE void append_end_publicly(struct thread *thread, enum kind kind, int depth,
                                       _Atomic int64_t *published)
{
    event_end(thread, &(struct event){{NOW, .kind = kind, .edge = EDGE_END},
                                      .published = published,
                                      .depth = depth});
}

ALWAYS_INLINE void append_instant(struct thread *thread, enum kind kind, int64_t time,
                                  uint32_t site, const uint64_t argument[SPAN_ARGUMENTS])
{
    struct event event = {record_make(EDGE_INSTANT, kind, time, site, argument)};

    if (UNLIKELY(recorder_is_paused()) || !event_is_quick(thread, &event))
        event_hand_over(thread, &event);
    else
        event_append(thread, &event);
}

/* Turns the wait of the innermost span into a hold. */
ALWAYS_INLINE void append_acquired(struct thread *thread, enum kind kind)
{
    struct event event = {{NOW, .kind = kind, .edge = EDGE_ACQUIRED}};

    if (!event_is_quick(thread, &event)) {
        event_hand_over(thread, &event);
        return;
    }
    thread_top_span(thread)->mutex.acquired = event.record.time;
    event_append(thread, &event);
}

/* The innermost span of a kind in the thread's present region, or NO_SPAN. */
ALWAYS_INLINE int thread_find_span(const struct thread *thread, enum kind kind)
{
    for (int i = thread->open.depth - 1; i >= 0; i--) {
        const enum kind found = thread->open.spans[i].kind;

        if (LIKELY(found == kind))
            return i;
        if (found == KIND_PARALLEL)
            break;
    }
    return NO_SPAN;
}

/* The runtime ends some constructs twice, and some that began before the recording did. */
ALWAYS_INLINE void append_end_if_open(struct thread *thread, enum kind kind)
{
    if (LIKELY(thread_top_span(thread)->kind == kind))
        append_end(thread, kind, thread->open.depth - 1, NOW, 0);
    else
        append_end_innermost(thread, kind);
}

/* NULL if nothing is open but locks and named regions. */
ALWAYS_INLINE struct span *thread_innermost_span(const struct thread *thread)
{
    const int depth = pairing_innermost(&thread->open);

    return depth == NO_SPAN ? NULL : &thread->open.spans[depth];
}
