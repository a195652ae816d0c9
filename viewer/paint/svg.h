/* The canvas's shapes as elements of an SVG. Colours are 0xRRGGBB. */
#pragma once

#include "paint/canvas.h"

struct svg *svg_new(int width, int height);
/* The document, for g_free. */
char *svg_finish(struct svg *svg);

void svg_fill(struct svg *svg, struct rect rect, uint32_t color, unsigned opacity);
void svg_rounded(struct svg *svg, struct rect clip, struct rect rect, int radius, uint32_t color);
void svg_line(struct svg *svg, struct rect clip, struct point from, struct point to,
              double thickness, uint32_t color);
void svg_triangle(struct svg *svg, struct rect clip, const struct point corners[3], uint32_t color);
/* As rectangles, so that it stays sharp at any size. */
void svg_pixels(struct svg *svg, struct rect rect, const uint32_t *pixels, int stride);

struct svg_text {
    const char *text;
    const char *family; /* for CSS */
    int size_px;
    bool is_bold;
    int x;
    int baseline;
    int width; /* which it is fitted to, since the reader may have other fonts */
};

void svg_text(struct svg *svg, struct rect clip, const struct svg_text *text, uint32_t color);
