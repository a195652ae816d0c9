/* What the steps of drawing one image share. Private to picture/. */
#pragma once

#include "picture/image.h"

/* On a thinner track, hatching and flags would hide the colour. */
enum { LEAST_MARKED_PX = 8 };

/* One track of the row. */
struct track {
    const struct pixel_column *columns; /* exact */
    struct pixel_column *shown;         /* see `shares_prepare` */
    int y;
    int height;
    int *inset;                    /* per column: the pixels at its top that show parents */
    const struct wide_box **owner; /* per column: the innermost wide span */
};

struct drawing {
    struct image *image;
    const struct color_rule *rule;
    const struct row_content *row;
    const struct columns *columns;
    struct row_shape shape;
    const uint32_t *color;   /* by ink */
    uint8_t inks[FILL_INKS]; /* the few that this row uses, in order, without the blank */
    int ink_count;
    struct track tracks[MAX_TRACKS];
    uint64_t *clear_lines; /* per column: the event lines that stand apart, across the bar */
};

static inline uint32_t *drawing_pixel(const struct drawing *drawing, int x, int y)
{
    return &drawing->image->pixels[(size_t)y * drawing->image->grid.width + x];
}

static inline void drawing_fill(const struct drawing *drawing, int x, int top, int bottom,
                                uint32_t color)
{
    const size_t stride = (size_t)drawing->image->grid.width;
    uint32_t *column = drawing_pixel(drawing, x, 0);

    for (int y = top; y < bottom; y++)
        column[y * stride] = color;
}

/* Gives each track the shares to draw: with the delays of its work, and evened out where dense. */
void shares_prepare(struct drawing *drawing);
/* The ink that fills a column; -1 if it is shared. */
int sole_ink(const struct drawing *drawing, const struct pixel_column *column);

/* Before the columns are filled: finds their owners and draws the parents around them. */
void boxes_nest(struct drawing *drawing);
/* Afterwards: edges, and the marks of outliers and unfinished spans. */
void boxes_decorate(const struct drawing *drawing);
void boxes_find_labels(const struct drawing *drawing);
void boxes_label_serial_code(const struct drawing *drawing);

/* Event lines, and the strip. */
void lines_draw(struct drawing *drawing);
