/* The reports on a long scene and on what thinning leaves of it. */
#pragma once

#include "scenes.h"

enum { PIECE_RECORDS = 16 };
static const double SPACING_MS = 4;

struct pair {
    struct trace *traces[2]; /* the whole, and the thinned */
    const struct process *thinned;
    struct report *whole;
    struct report *estimate;
};

/* Of two threads, in blocks that are worth slicing. */
struct scene long_scene(void);
/* So many of `parallel_loop`, each followed by serial code. Returns when they end. */
double loops(struct scene *scene, double at, unsigned line, int count, double first, double second,
             double serial);

struct pair pair_of(struct scene *scene, double end);
/* Replaces both reports. */
void report_on(struct pair *pair, double from, double to);
void pair_clear(struct pair *pair);
/* Classes within a point, and gains within 5%. */
void assert_agreement(const struct pair *pair, unsigned findings);
