/* The most that more threads can give. docs/scaling.md has the model. */
#pragma once

#include "analysis/losses/figures.h"

enum limit { LIMIT_SERIAL, LIMIT_LOCK, LIMIT_TASKS, LIMIT_ITERATIONS, LIMIT_SECTIONS, LIMIT_FORKS };
enum { LIMIT_COUNT = LIMIT_FORKS + 1 };

/* What takes most of the time on any number of threads. */
struct ceiling_limit {
    enum limit limit;
    const struct site_profile *site; /* that has most of it; NULL for code outside any region */
};

/* Over one thread, for so many in each process. `threads` may be INFINITY, and so may the result.
 */
double ceiling_speedup(const struct report *report, double threads);
struct ceiling_limit ceiling_limit(const struct report *report);
