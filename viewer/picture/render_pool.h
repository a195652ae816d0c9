/*
 * The threads that build the index and draw images, so that a frame only ever copies pixels.
 * The window orders what it shows, paints what is at hand, and is woken when better has come.
 */
#pragma once

#include "picture/image.h"

struct ordered_row {
    struct row_content content;
    struct row_shape shape;
};

struct order {
    struct color_rule rule;
    struct grid visible;
    struct grid whole;
    const struct ordered_row *rows;
    size_t row_count;
    bool stand_ins; /* also draw each row over the whole run, for panning to fall back on */
};

/* Either may be NULL, and `best` may be of an earlier order. */
struct row_images {
    struct image *best;
    struct image *whole;
};

/* Threads doing work: `grid.width` values for each run. */
struct chart {
    struct grid grid;
    float *working;
};

/* What is at hand for the last order. */
struct delivery {
    struct row_images *rows;
    size_t row_count;
    struct chart *overview; /* either chart may be NULL */
    struct chart *detail;
    bool exact;
};

struct render_pool;

/* `wake` is called from the pool's threads. */
struct render_pool *render_pool_new(struct index *index, void (*wake)(void));
void render_pool_free(struct render_pool *pool);

/* The share of the index that is built, and its totals once all is. */
double render_pool_progress(struct render_pool *pool);
const struct trace_totals *render_pool_totals(struct render_pool *pool);

void render_pool_order(struct render_pool *pool, const struct order *order);
/* Waits up to so long for the rows to be exact. Replaces what `delivery` held. */
void render_pool_collect(struct render_pool *pool, int64_t patience_us, struct delivery *delivery);
void delivery_clear(struct delivery *delivery);

/* Lowers the calling thread's priority, so that a frame need not wait for a core. */
void yield_to_the_window(void);
