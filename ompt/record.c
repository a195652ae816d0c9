#include "record.h"

#include <errno.h>
#include <sched.h>

static void append(struct thread *thread, struct record record)
{
    record.time = record_time(thread, record.time);
    record_append(thread, &record);
}

void record_bookkeeping(struct thread *thread, enum kind kind, int64_t time,
                        const uint64_t argument[SPAN_ARGUMENTS])
{
    append(thread, record_make(EDGE_INSTANT, kind, time, 0, argument));
}

static void sample(struct thread *thread, int64_t now)
{
    struct clock_reading *published = &thread->slot->clock;
    uint64_t argument[SPAN_ARGUMENTS] = {0};
    const int saved_errno = errno;

    thread->next_sample = now + SAMPLE_EVERY_MS * clock_state.units_per_ms;
    sampler_sample(&thread->sampler, argument);
    record_bookkeeping(thread, KIND_SAMPLE, now, argument);
    if (sampler_usage(&thread->sampler, argument))
        record_bookkeeping(thread, KIND_USAGE, now, argument);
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

int64_t record_after_gap(struct thread *thread, int64_t now)
{
    if (now < thread->writer.time)
        return thread->writer.time;
    if (UNLIKELY(now >= thread->next_sample ||
                 (now - thread->writer.time) * SAMPLED_GAPS_PER_MS >= clock_state.units_per_ms))
        sample(thread, now);
    const int cpu = thread->cpu < 0 ? -1 : sched_getcpu();
    if (UNLIKELY(cpu != thread->cpu)) {
        thread->cpu = cpu;
        record_bookkeeping(thread, KIND_CPU, now, ARGUMENTS((uint64_t)cpu));
    }
    return record_time(thread, now);
}

/* Writing is where a thread is most likely preempted, so a sample that is due goes inside. */
void record_flush(struct thread *thread)
{
    enum { PAUSE_RECORDS = 5 };
    const int64_t start = clock_now();

    blocks_flush(thread);
    if (thread->capacity <= PAUSE_RECORDS || thread->open.depth >= MAX_NESTING)
        return;
    append(thread, (struct record){start, .kind = KIND_FLUSH, .edge = EDGE_BEGIN});
    append(thread, (struct record){NOW, .kind = KIND_FLUSH, .edge = EDGE_END});
}

void record_reset_depth(struct thread *thread)
{
    thread->plain_depth = thread->room < MAX_NESTING ? thread->room : MAX_NESTING;
    if (thread->unrecorded > 0)
        thread->plain_depth = 0;
}

static int recorded_depth(const struct thread *thread)
{
    return thread->open.depth - thread->unrecorded;
}

/* Spans that began during a pause enter the trace as of its end. */
static void record_those_from_pause(struct thread *thread)
{
    while (thread->unrecorded > 0 && recorded_depth(thread) < MAX_NESTING) {
        struct span *span = &thread->open.spans[recorded_depth(thread)];
        const bool is_mutex = kind_has(span->kind, TRAIT_MUTEX);
        const bool is_held = is_mutex && span->mutex.acquired != NOT_ACQUIRED;

        if (span->flags & NOTE_TOO_DEEP ||
            (recorder.is_paused && span->start >= recorder.resumed_at))
            break;
        span->start = record_time(thread, recorder.resumed_at);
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
    record_reset_depth(thread);
}

static bool make_room(struct thread *thread)
{
    struct visit visit;

    if (thread->open.depth < thread->room)
        return true;
    guest_enter(&visit);
    struct span *larger = guest_map(4 * (size_t)thread->room * sizeof *larger);
    guest_leave(&visit);
    if (!larger)
        return false;
    thread->open.spans = memcpy(larger, thread->open.spans, thread->room * sizeof *larger);
    thread->room *= 4;
    return true;
}

void record_begin_unusually(struct thread *thread, struct record record, uint8_t flags,
                            int64_t note)
{
    record_those_from_pause(thread);
    const int superseded = pairing_superseded(&thread->open, record.kind);
    if (superseded != NO_SPAN)
        record_end_at_depth(thread, superseded);
    if (!make_room(thread))
        return;

    const bool paused = recorder.is_paused;
    const bool fits = thread->unrecorded == 0 && thread->open.depth < MAX_NESTING;
    record.time = paused ? clock_now() : record_time(thread, record.time);
    struct span *span =
        pairing_open(&thread->open, record.kind, record.time, record.site, record.argument);
    span->flags = flags | (paused || fits ? 0 : NOTE_TOO_DEEP);
    span->end = note;
    thread->unrecorded += paused || !fits;
    record_reset_depth(thread);
    if (paused)
        return;
    if (!fits) {
        SAY_ONCE("constructs nest over %d deep: deeper ones are counted, but not timed",
                 MAX_NESTING);
        record.edge = EDGE_INSTANT;
    }
    append(thread, record);
}

void record_end_unusually(struct thread *thread, int depth, int64_t time, uint64_t status)
{
    struct span_stack *open = &thread->open;

    if (time == NOW || time > recorder.resumed_at)
        record_those_from_pause(thread);
    struct record record = {0, {status}, .kind = open->spans[depth].kind, .edge = EDGE_END};
    const bool is_recorded = depth < recorded_depth(thread);

    for (int i = depth + 1; i < recorded_depth(thread) && kind_has(record.kind, TRAIT_FLOATS); i++)
        record.argument[0] += open->spans[i].kind == record.kind;
    if (is_recorded)
        record.time = record_time(thread, time);
    for (int closing = NO_SPAN; closing != depth;) {
        closing = pairing_next_to_close(open, depth);
        thread->unrecorded -= closing >= recorded_depth(thread);
        pairing_remove(open, closing);
    }
    record_reset_depth(thread);
    if (is_recorded)
        append(thread, record);
}

void record_instant_unusually(struct thread *thread, struct record record)
{
    record_those_from_pause(thread);
    if (!recorder.is_paused)
        append(thread, record);
}

/* The best of a few short bursts, since an interruption only ever adds. */
uint64_t record_measure_cost_ps(void)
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
