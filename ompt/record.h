/*
 * The fast path: read the counter, open or close a span, append to the columns, commit. No lock,
 * allocation or system call, and no store to memory that another thread writes.
 *
 * A span's `end`, `flags` and unused arguments are free for the caller's notes while it is open.
 */
#pragma once

#include "blocks.h"
#include "guest/clock.h"

/* Taken by this layer in `span->flags`: too deep to time, and so counted as an instant. */
enum { NOTE_TOO_DEEP = 1 << 7 };

#define ARGUMENTS(...) ((const uint64_t[SPAN_ARGUMENTS]){__VA_ARGS__})

COLD void record_flush(struct thread *thread);
int64_t record_after_gap(struct thread *thread, int64_t now);
COLD void record_begin_unusually(struct thread *thread, struct record record, uint8_t flags,
                                 int64_t note);
COLD void record_end_unusually(struct thread *thread, int depth, int64_t time, uint64_t status);
COLD void record_instant_unusually(struct thread *thread, struct record record);

/* For a `time`: that of the call. Any time before the last record's, such as 0, means that one. */
#define NOW INT64_C(-1)

ALWAYS_INLINE void record_append(struct thread *thread, const struct record *record)
{
    /* Read first: after the stores of single bytes, the compiler must assume that all has changed.
     */
    const size_t count = thread->writer.count + 1;
    const bool has_arguments = record->edge == EDGE_BEGIN || record->edge == EDGE_INSTANT ||
                               end_has_argument(record->kind);
    const bool is_last =
        count >= thread->capacity || (has_arguments && thread->writer.args > thread->args_end);

    _Atomic uint64_t *position = thread->position;
    const uint64_t next_position = thread->block_position + count;

    record_write(&thread->writer, record);
    atomic_store_explicit(position, next_position, memory_order_release);
    if (UNLIKELY(is_last))
        record_flush(thread);
}

/* The time for the next record. Only after a gap can the thread have been moved or preempted. */
ALWAYS_INLINE int64_t record_time(struct thread *thread, int64_t time)
{
    if (time == NOW) {
        time = clock_now();
        return LIKELY((uint64_t)(time - thread->writer.time) < LONG_STEP)
                   ? time
                   : record_after_gap(thread, time);
    }
    if (UNLIKELY(thread->writer.long_steps > thread->long_steps_end))
        thread->capacity = 0;
    return time > thread->writer.time ? time : thread->writer.time;
}

ALWAYS_INLINE bool record_is_usual(const struct thread *thread)
{
    return LIKELY(thread->open.depth < thread->plain_depth &&
                  !atomic_load_explicit(&recorder.is_paused, memory_order_relaxed));
}

ALWAYS_INLINE struct record record_make(enum edge edge, enum kind kind, int64_t time, uint32_t site,
                                        const uint64_t argument[SPAN_ARGUMENTS])
{
    return (struct record){time, {argument[0], argument[1], argument[2]}, site, kind, edge};
}

/* Opens a span, with `flags` and with `note` in its `end`. */
ALWAYS_INLINE void record_begin_noted(struct thread *thread, enum kind kind, int64_t time,
                                      uint32_t site, const uint64_t argument[SPAN_ARGUMENTS],
                                      uint8_t flags, int64_t note)
{
    if (!record_is_usual(thread)) {
        record_begin_unusually(thread, record_make(EDGE_BEGIN, kind, time, site, argument), flags,
                               note);
        return;
    }
    const struct record record =
        record_make(EDGE_BEGIN, kind, record_time(thread, time), site, argument);
    pairing_close(&thread->open, pairing_superseded(&thread->open, kind));
    struct span *span = pairing_open(&thread->open, kind, record.time, site, record.argument);
    span->flags = flags;
    span->end = note;
    record_append(thread, &record);
}

ALWAYS_INLINE void record_begin(struct thread *thread, enum kind kind, uint32_t site,
                                const uint64_t argument[SPAN_ARGUMENTS])
{
    record_begin_noted(thread, kind, NOW, site, argument, 0, 0);
}

/* Ends the span at `depth`, which is the innermost of its kind unless that floats. */
ALWAYS_INLINE void record_end(struct thread *thread, enum kind kind, int depth, int64_t time,
                              uint64_t status)
{
    if (UNLIKELY(thread->unrecorded > 0 ||
                 (kind_has(kind, TRAIT_FLOATS) && depth != thread->open.depth - 1))) {
        record_end_unusually(thread, depth, time, status);
        return;
    }
    const struct record record = {
        record_time(thread, time), {status}, .kind = kind, .edge = EDGE_END};
    pairing_close(&thread->open, depth);
    record_append(thread, &record);
}

ALWAYS_INLINE void record_instant(struct thread *thread, enum kind kind, int64_t time,
                                  uint32_t site, const uint64_t argument[SPAN_ARGUMENTS])
{
    if (!record_is_usual(thread)) {
        record_instant_unusually(thread, record_make(EDGE_INSTANT, kind, time, site, argument));
        return;
    }
    const struct record record =
        record_make(EDGE_INSTANT, kind, record_time(thread, time), site, argument);
    record_append(thread, &record);
}

/* Turns the wait of the innermost span into a hold. */
ALWAYS_INLINE void record_acquired(struct thread *thread, enum kind kind)
{
    const struct record record = {record_time(thread, NOW), .kind = kind, .edge = EDGE_ACQUIRED};

    thread->open.spans[thread->open.depth - 1].mutex.acquired = record.time;
    if (LIKELY(thread->unrecorded == 0))
        record_append(thread, &record);
}

/* The innermost span of a kind in the thread's present region, or NO_SPAN. */
ALWAYS_INLINE int record_find(const struct thread *thread, enum kind kind)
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
ALWAYS_INLINE void record_end_if_open(struct thread *thread, enum kind kind)
{
    const int depth = record_find(thread, kind);

    if (LIKELY(depth != NO_SPAN))
        record_end(thread, kind, depth, NOW, 0);
}

/* NULL if nothing is open but locks and named regions. */
ALWAYS_INLINE struct span *record_innermost(const struct thread *thread)
{
    const int depth = pairing_innermost(&thread->open);

    return depth == NO_SPAN ? NULL : &thread->open.spans[depth];
}

static inline void record_end_at_depth(struct thread *thread, int depth)
{
    record_end_unusually(thread, depth, NOW, 0);
}

/* An instant about the thread itself, which is recorded even during a pause. */
void record_bookkeeping(struct thread *thread, enum kind kind, int64_t time,
                        const uint64_t argument[SPAN_ARGUMENTS]);
void record_reset_depth(struct thread *thread);
uint64_t record_measure_cost_ps(void);
