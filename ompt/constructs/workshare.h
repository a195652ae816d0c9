/* Loops, sections and single, and the barriers that follow them. */
#pragma once

#include "core/append.h"

void workshare_end_stale_ones(struct thread *thread);

/*
 * gcc never ends a `single`, nor either compiler a cancelled loop: the next barrier or worksharing
 * construct does, by calling this first.
 */
ALWAYS_INLINE void workshare_end_stale(struct thread *thread)
{
    const enum kind top = thread_top_span(thread)->kind;

    if (UNLIKELY((top != KIND_PARALLEL && top != KIND_NONE) || thread->constructs.passed_single))
        workshare_end_stale_ones(thread);
}

/* `flags` and `note` are the source's own. The loop's barrier may take its site. */
ALWAYS_INLINE void loop_begin(struct thread *thread, uint32_t site, uint64_t iterations,
                              enum schedule schedule, uint8_t flags, int64_t note)
{
    thread->constructs.last_workshare_site = site;
    append_begin_noted(thread, KIND_LOOP, NOW, site, ARGUMENTS(iterations, schedule), flags, note);
}

ALWAYS_INLINE void loop_chunk_at(struct thread *thread, int64_t time, int64_t first,
                                 uint64_t iterations)
{
    append_begin_noted(thread, KIND_CHUNK, time, 0, ARGUMENTS((uint64_t)first, iterations), 0, 0);
}

ALWAYS_INLINE void loop_chunk(struct thread *thread, int64_t first, uint64_t iterations)
{
    loop_chunk_at(thread, NOW, first, iterations);
}

struct chunk_bounds {
    int64_t first; /* the lowest value */
    uint64_t iterations;
};

/* From one value of the loop variable towards another, which is included. `step` is not 0. */
ALWAYS_INLINE struct chunk_bounds loop_measure(uint64_t from, uint64_t to, int64_t step)
{
    if (LIKELY(step == 1))
        return (struct chunk_bounds){(int64_t)from, to - from + 1};
    const uint64_t steps =
        step > 0 ? (to - from) / (uint64_t)step : (from - to) / (0 - (uint64_t)step);

    return (struct chunk_bounds){(int64_t)(step > 0 ? from : from + steps * (uint64_t)step),
                                 steps + 1};
}

ALWAYS_INLINE void sections_begin(struct thread *thread, uint32_t site, uint64_t count)
{
    thread->constructs.last_workshare_site = site;
    append_begin(thread, KIND_SECTIONS, site, ARGUMENTS(count));
}

/* `number` is 0 if unknown. */
ALWAYS_INLINE void sections_step(struct thread *thread, int64_t time, uint64_t number)
{
    append_begin_noted(thread, KIND_SECTION, time, 0, ARGUMENTS(number), 0, 0);
}

/* The thread executes it. If no end is recorded, it is timed only where the others show the end. */
void single_begin(struct thread *thread, uint32_t site);
/* Another thread executes it. */
void single_pass(struct thread *thread, uint32_t site);

ALWAYS_INLINE void barrier_begin(struct thread *thread, int64_t time, uint32_t site,
                                 enum barrier_type type)
{
    thread->constructs.last_workshare_site = 0;
    append_begin_noted(thread, KIND_BARRIER, time, site, ARGUMENTS(type), 0, 0);
}
