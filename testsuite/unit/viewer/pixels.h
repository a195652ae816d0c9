/* Draws the first lane of a constructed trace, 1,000 pixels wide, and looks at it. */
#pragma once

#include "indexed.h"

enum { BAR_PX = 40, STRIP_PX = 6 };

static const struct row_shape SHAPE = {16, BAR_PX, STRIP_PX, 1};

static inline struct image *draw(const struct indexed *indexed, uint32_t site, int bands,
                                 int64_t to_ns)
{
    return image_new(&indexed->rule, &(struct row_content){indexed->index->lanes, site, bands},
                     SHAPE, grid_of((struct interval){0, to_ns}, 1000));
}

static inline uint32_t pixel(const struct image *image, int x, int y)
{
    return image->pixels[y * image->grid.width + x];
}

static inline int count_color(const struct image *image, int top, int bottom, uint32_t color)
{
    int count = 0;

    for (int i = top * image->grid.width; i < bottom * image->grid.width; i++)
        count += image->pixels[i] == color;
    return count;
}

static inline uint32_t classic(unsigned ink)
{
    return theme_color(THEME_DARK, ink_color(PALETTE_CLASSIC, ink));
}
