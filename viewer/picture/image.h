/* One row's pixels, drawn off the window's thread. Text is left to the painter. */
#pragma once

#include "picture/columns.h"

enum { SMOOTHING_PX = 10 }; /* how far from its place dense ink may be drawn */

/* From the top: the bands, the bar, and the strip for what is too dense or too thin for the bar. */
struct row_shape {
    int band_px;
    int bar_px;
    int strip_px;
    int line_px;    /* one pixel at the display's scale */
    int is_crowded; /* one of many thin lanes, whose waits are toned down so that the work shows */
};

/* A stretch of one colour that has room for the name of its span. */
struct label {
    int x;
    int width;
    int y;
    int height;
    uint32_t background;
    uint32_t site;
    enum kind kind;
    enum state state;
    int64_t detail; /* as in struct box */
    bool has_data;
};

/* Shared, and never changed once drawn. */
struct image {
    struct grid grid;
    int height;
    uint32_t *pixels;
    GArray *labels;
    uint32_t colors[INK_COUNT]; /* as drawn here */
};

static inline int row_height(struct row_shape shape, int bands)
{
    return bands * shape.band_px + shape.bar_px + shape.strip_px;
}

struct image *image_new(const struct color_rule *rule, const struct row_content *row,
                        struct row_shape shape, struct grid grid);
/* Both accept NULL. */
struct image *image_ref(struct image *image);
void image_unref(struct image *image);
