#include "analysis/replay/read_ahead.h"

#include "trace/parallel.h"

enum { BATCHES = 8, MOST_PER_EVENT = 2 /* a lane's first comes with its CPU */ };

struct read_ahead {
    struct merge *merge;
    bool *introduced; /* by lane */
    struct batch *current;
    bool started;
    GThread *thread; /* NULL while no core is free, and for the first batch: it may be the last */
    GAsyncQueue *filled;
    GAsyncQueue *empty;
    gint stop;
};

/* `fill` leaves room only when the events have run out. */
static bool is_last(const struct batch *batch)
{
    return batch->count + MOST_PER_EVENT <= BATCH_EVENTS;
}

static void fill(struct read_ahead *reader, struct batch *batch)
{
    struct queued_event *next = batch->events;
    const struct queued_event *last = batch->events + BATCH_EVENTS - MOST_PER_EVENT;
    struct merge *merge = reader->merge;
    bool *introduced = reader->introduced;

    for (struct event event; next <= last && merge_next(merge, &event); next++) {
        unsigned lane = event.lane->number;

        if (UNLIKELY(!introduced[lane])) {
            int cpu = lane_cursor_cpu(merge_cursor(merge));

            introduced[lane] = true;
            if (cpu >= 0)
                *next++ = (struct queued_event){{.end = event.time_ns,
                                                 .cpu = {cpu},
                                                 .kind = KIND_CPU,
                                                 .flags = SPAN_BEGAN_EARLIER},
                                                lane,
                                                EDGE_INSTANT};
        }
        next->span = *event.span;
        next->span.end = event.time_ns;
        next->lane = lane;
        next->edge = event.edge;
    }
    batch->count = (size_t)(next - batch->events);
}

static void keep_filling(void *data)
{
    struct read_ahead *reader = data;

    for (bool done = false; !done;) {
        struct batch *batch = g_async_queue_pop(reader->empty);

        batch->count = 0;
        if (!g_atomic_int_get(&reader->stop))
            fill(reader, batch);
        done = is_last(batch);
        g_async_queue_push(reader->filled, batch);
    }
}

struct read_ahead *read_ahead_new(const struct process *process, int64_t from_ns, int64_t to_ns)
{
    struct read_ahead *reader = g_new0(struct read_ahead, 1);

    reader->merge = merge_process(process, from_ns, to_ns);
    reader->introduced = g_new0(bool, process->lanes->len);
    reader->current = g_new(struct batch, 1);
    reader->filled = g_async_queue_new_full(g_free);
    reader->empty = g_async_queue_new_full(g_free);
    return reader;
}

const struct batch *read_ahead_next(struct read_ahead *reader)
{
    if (reader->started && is_last(reader->current))
        return NULL;
    if (reader->started && !reader->thread &&
        (reader->thread = parallel_start(keep_filling, reader)))
        for (int i = 1; i < BATCHES; i++)
            g_async_queue_push(reader->empty, g_new(struct batch, 1));
    if (reader->thread) {
        g_async_queue_push(reader->empty, reader->current);
        reader->current = g_async_queue_pop(reader->filled);
    } else {
        fill(reader, reader->current);
    }
    reader->started = true;
    return reader->current;
}

void read_ahead_free(struct read_ahead *reader)
{
    g_atomic_int_set(&reader->stop, true);
    g_async_queue_push(reader->empty, reader->current);
    if (reader->thread)
        g_thread_join(reader->thread);
    g_async_queue_unref(reader->filled);
    g_async_queue_unref(reader->empty);
    merge_free(reader->merge);
    g_free(reader->introduced);
    g_free(reader);
}
