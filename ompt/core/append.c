#include "core/append.h"

#include <errno.h>
#include <sched.h>

static void flush(struct thread *thread);

void append_set_limits(struct thread *thread)
{
    const size_t records = blocks_room(thread);

    /* Any record may open a span. The one that fills a block takes the slow path, which flushes. */
    if (thread->unrecorded == 0 && clock_state.uses_counter && records > 0)
        thread->quick_count =
            thread->writer.count + smaller(records - 1, (size_t)(MAX_NESTING - thread->open.depth));
    else
        thread->quick_count = 0;
}

static int64_t settle_time(struct thread *thread, int64_t time)
{
    if (time == NOW)
        return append_now(thread);
    return time > thread->writer.time ? time : thread->writer.time;
}

static void append(struct thread *thread, struct record record)
{
    record.time = settle_time(thread, record.time);
    record_write(&thread->writer, &record);
    atomic_store_explicit(&thread->buffer->position, thread_position(thread), memory_order_release);
    if (LIKELY(thread->writer.count < thread->quick_count))
        return;
    if (blocks_room(thread) == 0)
        flush(thread);
    append_set_limits(thread);
}

void append_bookkeeping(struct thread *thread, enum kind kind, int64_t time,
                        const uint64_t argument[SPAN_ARGUMENTS])
{
    append(thread, record_make(EDGE_INSTANT, kind, time, 0, argument));
}

void append_sample(struct thread *thread, int64_t now)
{
    struct clock_reading *published = &thread->slot->clock;
    uint64_t argument[SPAN_ARGUMENTS] = {0};
    uint64_t sleeps = 0;
    const int saved_errno = errno;

    sched_stats_sample(&thread->sched_stats, argument);
    append_bookkeeping(thread, KIND_SCHED_STATS, now, argument);
    if (sched_stats_usage(&thread->sched_stats, argument, &sleeps)) {
        if (sleeps > 0)
            append_bookkeeping(thread, KIND_SLEEPS, now, ARGUMENTS(sleeps));
        append_bookkeeping(thread, KIND_USAGE, now, argument);
    }
    errno = saved_errno;

    /* For a process that dies before its first block. A reading of 0 units is passed over. */
    if (now > 2 * published->units) {
        const struct clock_reading reading = clock_read();

        published->units = 0;
        atomic_signal_fence(memory_order_seq_cst);
        published->ns = reading.ns;
        atomic_signal_fence(memory_order_seq_cst);
        published->units = reading.units;
    }
}

int64_t append_after_gap(struct thread *thread, int64_t now)
{
    const int64_t due = thread->next_beat;

    if (now < thread->writer.time)
        return thread->writer.time;
    if (UNLIKELY(append_sample_is_due(thread, now))) {
        thread->next_beat = flush_schedule_next_beat(sched_stats_period(), now);
        storage_watch_space();
        append_sample(thread, now);
    }
    const int cpu = thread->cpu < 0 ? -1 : sched_getcpu();
    if (UNLIKELY(cpu != thread->cpu)) {
        thread->cpu = cpu;
        append_bookkeeping(thread, KIND_CPU, now, ARGUMENTS((uint64_t)cpu));
    }
    if (UNLIKELY(now >= due))
        blocks_keep_schedule(thread, due, now);
    return settle_time(thread, now);
}

/* Writing is where a thread is most likely preempted, so a sample that is due goes inside. */
static void flush(struct thread *thread)
{
    enum { PAUSE_RECORDS = 5 };
    const int64_t start = clock_now();

    blocks_flush(thread);
    if (thread->capacity <= PAUSE_RECORDS || thread->open.depth >= MAX_NESTING)
        return;
    append(thread, (struct record){start, .kind = KIND_FLUSH, .edge = EDGE_BEGIN});
    append(thread, (struct record){NOW, .kind = KIND_FLUSH, .edge = EDGE_END});
}

static int recorded_depth(const struct thread *thread)
{
    return thread->open.depth - thread->unrecorded;
}

/* Spans that began during a pause enter the trace as of its end, if they lasted `until` after it.
 */
static void record_those_from_pause(struct thread *thread, int64_t until)
{
    while (thread->unrecorded > 0 && recorded_depth(thread) < MAX_NESTING) {
        struct span *span = &thread->open.spans[recorded_depth(thread)];
        const bool is_mutex = kind_has(span->kind, TRAIT_MUTEX);
        const bool is_held = is_mutex && span->mutex.acquired != NOT_ACQUIRED;
        /* Once each, and in this order, since another thread may be resuming. */
        const bool is_paused = recorder.is_paused;
        const int64_t resumed_at = recorder.resumed_at;

        if (span->flags & NOTE_TOO_DEEP || (is_paused && span->start >= resumed_at) ||
            (until != NOW && until <= resumed_at))
            break;
        span->start = settle_time(thread, resumed_at);
        if (is_mutex)
            span->mutex.acquired = NOT_ACQUIRED;
        thread->unrecorded--;
        append(thread,
               record_make(EDGE_BEGIN, span->kind, span->start, span->site, span->argument));
        if (is_held) {
            span->mutex.acquired = thread->writer.time;
            append(thread,
                   (struct record){thread->writer.time, .kind = span->kind, .edge = EDGE_ACQUIRED});
        }
    }
}

static bool make_room(struct thread *thread)
{
    struct visit visit;

    if (LIKELY(thread->open.depth < thread->room))
        return true;
    guest_enter(&visit);
    struct span *larger = thread_map_spans(4 * thread->room);
    guest_leave(&visit);
    if (!larger)
        return false;
    thread->open.spans = memcpy(larger, thread->open.spans, thread->room * sizeof *larger);
    thread->room *= 4;
    return true;
}

static int64_t time_of(struct thread *thread, const struct event *event)
{
    return event->was_timed_now ? append_after_gap(thread, event->record.time)
                                : settle_time(thread, event->record.time);
}

static void end(struct thread *thread, struct event *event)
{
    struct span_stack *open = &thread->open;
    struct record *record = &event->record;

    record_those_from_pause(thread, record->time);
    const bool is_recorded = event->depth < recorded_depth(thread);

    if (kind_has(record->kind, TRAIT_FLOATS))
        for (int i = event->depth + 1; i < recorded_depth(thread); i++)
            record->argument[0] += open->spans[i].kind == record->kind;
    if (is_recorded)
        record->time = time_of(thread, event);
    else if (event->published)
        record->time = clock_now();
    event_publish(event);
    for (int closing = NO_SPAN; closing != event->depth;) {
        closing = pairing_next_to_close(open, event->depth);
        thread->unrecorded -= closing >= recorded_depth(thread);
        pairing_remove(open, closing);
    }
    if (is_recorded)
        append(thread, *record);
}

void append_end_at_depth(struct thread *thread, int depth)
{
    const struct record record = {NOW, .kind = thread->open.spans[depth].kind, .edge = EDGE_END};

    end(thread, &(struct event){record, .depth = depth});
}

void append_end_innermost(struct thread *thread, enum kind kind)
{
    const int depth = thread_find_span(thread, kind);

    if (depth != NO_SPAN)
        append_end_at_depth(thread, depth);
}

void append_begin_revocably(struct thread *thread, enum kind kind, uint32_t site)
{
    const int depth = thread->open.depth;

    append_begin(thread, kind, site, ARGUMENTS(0));
    if (thread->open.depth > depth && thread->unrecorded == 0 && thread->writer.count > 0 &&
        thread->writer.ops[thread->writer.count - 1] == OPERATION(EDGE_BEGIN, kind))
        thread->open.spans[depth].end = (int64_t)thread_position(thread);
}

void append_revoke(struct thread *thread, int depth)
{
    const struct span *span = &thread->open.spans[depth];
    const uint64_t after = (uint64_t)span->end;

    if (after == 0 || position_sequence(after) != position_sequence(thread->block_position) ||
        thread->buffer != thread->slot) {
        end(thread, &(struct event){{.kind = span->kind, .edge = EDGE_END}, .depth = depth});
        return;
    }
    /* A begin and an instant have the same arguments. */
    thread->writer.ops[position_records(after) - 1] = (uint8_t)OPERATION(EDGE_INSTANT, span->kind);
    pairing_remove(&thread->open, depth);
}

/*
 * During a pause, or too deep: the span is kept, so that its end is understood, but not
 * recorded.
 */
static void begin_unrecorded(struct thread *thread, struct event *event, bool is_paused)
{
    event->record.time = is_paused ? clock_now() : time_of(thread, event);
    event->flags |= is_paused ? 0 : NOTE_TOO_DEEP;
    event_open(thread, event);
    thread->unrecorded++;
    append_set_limits(thread);
    if (is_paused)
        return;
    SAY_ONCE("constructs nest over %d deep: deeper ones are counted, but not timed", MAX_NESTING);
    event->record.edge = EDGE_INSTANT;
    append(thread, event->record);
}

static bool can_record_begin(const struct thread *thread, bool is_paused)
{
    return !is_paused && thread->unrecorded == 0 && thread->open.depth < MAX_NESTING;
}

static void begin(struct thread *thread, struct event *event)
{
    record_those_from_pause(thread, NOW);
    const bool is_paused = recorder_is_paused();
    int superseded = pairing_superseded(&thread->open, event->record.kind);

    /*
     * Readers end it on seeing the begin, so it needs an end of its own if they may not see
     * that.
     */
    if (superseded != NO_SPAN && !can_record_begin(thread, is_paused)) {
        append_end_at_depth(thread, superseded);
        superseded = NO_SPAN;
    }
    if (!make_room(thread))
        return;
    if (UNLIKELY(!can_record_begin(thread, is_paused))) {
        begin_unrecorded(thread, event, is_paused);
        return;
    }
    event->record.time = time_of(thread, event);
    pairing_close(&thread->open, superseded);
    event_open(thread, event);
    append(thread, event->record);
}

static void instant(struct thread *thread, struct event *event)
{
    record_those_from_pause(thread, NOW);
    if (recorder_is_paused())
        return;
    event->record.time = time_of(thread, event);
    append(thread, event->record);
}

static void acquire(struct thread *thread, struct event *event)
{
    event->record.time = time_of(thread, event);
    thread_top_span(thread)->mutex.acquired = event->record.time;
    if (thread->unrecorded == 0)
        append(thread, event->record);
}

void append_slowly(struct thread *thread)
{
    struct event *event = &thread->event;

    switch ((enum edge)event->record.edge) {
    case EDGE_BEGIN:
        begin(thread, event);
        break;
    case EDGE_END:
        end(thread, event);
        break;
    case EDGE_INSTANT:
        instant(thread, event);
        break;
    case EDGE_ACQUIRED:
        acquire(thread, event);
        break;
    }
}

/* The best of a few short bursts, since an interruption only ever adds. */
uint64_t append_measure_cost_ps(void)
{
    enum { BURSTS = 4, RECORDS = 64 };
    static uint8_t columns[COLUMN_COUNT][RECORDS * MAX_RECORD_BYTES];
    int64_t best_ns = INT32_MAX / 1000;

    for (int burst = 0; burst < BURSTS; burst++) {
        struct record_writer writer = {columns[COLUMN_OPS], columns[COLUMN_STEPS],
                                       columns[COLUMN_LONG_STEPS], columns[COLUMN_ARGS]};
        const int64_t start_ns = clock_ns(CLOCK_MONOTONIC);

        for (uint32_t i = 0; i < RECORDS; i++) {
            record_write(&writer, &(struct record){clock_now(), {i}, i, KIND_TASK, EDGE_BEGIN});
            __asm__ volatile("" : : "r"(&writer) : "memory");
        }
        const int64_t ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
        best_ns = ns < best_ns ? ns : best_ns;
    }
    return (uint64_t)best_ns * 1000 / RECORDS;
}
