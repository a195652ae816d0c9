/* Threads pass their time asleep, so that a picture of many looks right on a machine with few. */
#pragma once

#include <time.h>

static inline void pass_ms(double ms)
{
    long ns = (long)(ms * 1e6);

    nanosleep(&(struct timespec){ns / 1000000000, ns % 1000000000}, NULL);
}

/* From 0 to 1, and the same in every run. */
static inline double scatter(unsigned seed)
{
    seed = (seed + 1) * 2654435761U;
    return ((seed ^ seed >> 15) * 2246822519U >> 16) / 65536.0;
}
