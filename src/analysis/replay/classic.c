#include "analysis/replay/classic.h"

#include "analysis/replay/spans.h"
#include "analysis/replay/threads.h"

struct classic {
    uint64_t region;
    unsigned running;
    struct thread *forker;
    GPtrArray *finished; /* struct thread */
    int depths[];        /* of the log's own PARALLEL spans, by lane */
};

static void step(struct replay *replay, struct thread *thread, enum edge edge, enum kind kind)
{
    struct span span = {.kind = kind, .start = thread->top->start_ns};

    if (kind == KIND_BARRIER) {
        span.barrier.type = BARRIER_CLOSING;
    } else {
        span.region.id = replay->classic->region;
        span.region.index = thread->profile->lane->number;
        span.region.size = replay->peak;
    }
    replay_step(replay, thread, edge, &span);
}

static void leave(struct replay *replay, struct thread *thread)
{
    step(replay, thread, EDGE_END, KIND_BARRIER);
    step(replay, thread, EDGE_END, KIND_PARALLEL);
}

static void begin_part(struct replay *replay, struct thread *thread)
{
    struct classic *classic = replay->classic;

    if (g_ptr_array_remove_fast(classic->finished, thread))
        leave(replay, thread);
    if (classic->running++ == 0) {
        struct thread *first = thread_of(replay, 0);

        classic->forker = first->top == first->frames ? first : NULL;
        classic->region++;
        if (classic->forker)
            step(replay, classic->forker, EDGE_BEGIN, KIND_FORK);
    }
    step(replay, thread, EDGE_BEGIN, KIND_PARALLEL);
}

static void end_part(struct replay *replay, struct thread *thread)
{
    struct classic *classic = replay->classic;

    step(replay, thread, EDGE_BEGIN, KIND_BARRIER);
    g_ptr_array_add(classic->finished, thread);
    if (--classic->running > 0)
        return;
    for (size_t i = 0; i < classic->finished->len; i++)
        leave(replay, g_ptr_array_index(classic->finished, i));
    g_ptr_array_set_size(classic->finished, 0);
    if (classic->forker)
        step(replay, classic->forker, EDGE_END, KIND_FORK);
}

void classic_step(struct replay *replay, struct thread *thread, enum edge edge,
                  const struct span *span)
{
    if (!replay->classic) {
        replay->classic =
            g_malloc0(sizeof *replay->classic + replay->process->lanes->len * sizeof(int));
        replay->classic->finished = g_ptr_array_new();
    }
    int *depth = &replay->classic->depths[thread->profile->lane->number];

    if (span->kind == KIND_PARALLEL && edge == EDGE_BEGIN) {
        if ((*depth)++ == 0)
            begin_part(replay, thread);
    } else if (span->kind == KIND_PARALLEL && edge == EDGE_END) {
        if (--*depth == 0)
            end_part(replay, thread);
    } else if ((span->kind == KIND_BARRIER && *depth == 1) || span->kind == KIND_USER) {
        replay_step(replay, thread, edge, span);
    }
}

void classic_finish(struct replay *replay)
{
    if (replay->classic)
        g_ptr_array_unref(replay->classic->finished);
    g_free(replay->classic);
}
