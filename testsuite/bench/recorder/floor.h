/* The least that a tracer can do for an event: one counter read and one 16-byte store. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#ifdef TRACY_ENABLE
#include "tracy_events.h"
#endif

enum { RING = 4096, MOST_THREADS = 64 };

struct buffer {
    _Alignas(64) uint64_t count;
    struct {
        uint64_t ticks;
        uint64_t what;
    } events[RING];
};

static struct buffer buffers[MOST_THREADS];
static atomic_int threads;
static _Thread_local struct buffer *own __attribute__((tls_model("initial-exec")));

static inline uint64_t read_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

static inline void floor_attach(void)
{
    own = &buffers[threads++ % MOST_THREADS];
}

static inline void floor_record(uint64_t what)
{
#ifdef TRACY_ENABLE
    (void)what;
    tracy_record();
#else
    struct buffer *buffer = own;
    const uint64_t at = buffer->count++ % RING;

    buffer->events[at].ticks = read_counter();
    buffer->events[at].what = what;
#endif
}
