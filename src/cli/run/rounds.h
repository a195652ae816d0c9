/* The runs that --repeat and --threads ask for. */
#pragma once

#include <glib.h>

#include "format/launcher.h"

struct rounds {
    unsigned count;
    GArray *threads; /* unsigned; NULL to leave OMP_NUM_THREADS alone */
};

/* Each text may be NULL, as may `launch`. Returns an exit status, after saying what is wrong. */
int rounds_read(struct rounds *rounds, char *repeat, const char *threads, const char *output,
                const struct launch *launch);
void rounds_clear(struct rounds *rounds);

/* The counts take turns, so that a drift in the machine's load falls on all alike. 0 for none. */
static inline unsigned rounds_threads(const struct rounds *rounds, unsigned run)
{
    return rounds->threads ? g_array_index(rounds->threads, unsigned, run % rounds->threads->len)
                           : 0;
}
