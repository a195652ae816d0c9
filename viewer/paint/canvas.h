/* Shapes on plain 0xRRGGBB pixels, or in an SVG. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "picture/theme.h"
#include "view/layout.h"

struct canvas {
    uint32_t *pixels;
    int stride;       /* in pixels */
    struct rect clip; /* never reaches outside them */
    enum theme theme;
    struct svg *svg; /* if set, takes the place of the pixels */
};

struct point {
    double x, y;
};

enum { OPAQUE = 256 };

struct rect rect_intersection(struct rect a, struct rect b);

/* The same pixels, clipped further. */
struct canvas canvas_within(const struct canvas *canvas, struct rect rect);

static inline uint32_t *canvas_pixel(const struct canvas *canvas, int x, int y)
{
    return &canvas->pixels[(ptrdiff_t)y * canvas->stride + x];
}

void canvas_fill(const struct canvas *canvas, struct rect rect, uint32_t color);
void canvas_tint(const struct canvas *canvas, struct rect rect, uint32_t color, unsigned opacity);
void canvas_outline(const struct canvas *canvas, struct rect rect, int thickness, uint32_t color);

/* These have smooth edges. */
void canvas_rounded(const struct canvas *canvas, struct rect rect, int radius, uint32_t color);
void canvas_line(const struct canvas *canvas, struct point from, struct point to, double thickness,
                 uint32_t color);
void canvas_triangle(const struct canvas *canvas, struct point a, struct point b, struct point c,
                     uint32_t color);
