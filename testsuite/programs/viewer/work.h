/* Work is measured by the clock, so that many threads on few CPUs still end in good time. */
#pragma once

#include <time.h>

static inline double now_ms(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

/* A macro, so that the time is that of the line that asks for it. */
#define WORK_BY(clock, ms)                                                                         \
    do {                                                                                           \
        for (volatile double x = 0.3, until = now_ms(clock) + (ms); now_ms(clock) < until;)        \
            for (int turn = 0; turn < 2000; turn++)                                                \
                x = 3.9 * x * (1 - x);                                                             \
    } while (0)
#define WORK_MS(ms) WORK_BY(CLOCK_MONOTONIC, ms)
/* For a line that must get its samples, however busy the machine is. */
#define CPU_MS(ms) WORK_BY(CLOCK_THREAD_CPUTIME_ID, ms)

/* From 0 to 1, and the same in every run. */
static inline double scatter(unsigned seed)
{
    seed = (seed + 1) * 2654435761U;
    return ((seed ^ seed >> 15) * 2246822519U >> 16) / 65536.0;
}
