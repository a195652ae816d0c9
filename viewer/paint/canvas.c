#include "paint/canvas.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "paint/svg.h"
#include "picture/ink.h"

struct rect rect_intersection(struct rect a, struct rect b)
{
    int x = MAX(a.x, b.x);
    int y = MAX(a.y, b.y);
    int width = MIN(rect_right(a), rect_right(b)) - x;
    int height = MIN(rect_bottom(a), rect_bottom(b)) - y;

    return width > 0 && height > 0 ? (struct rect){x, y, width, height} : (struct rect){0};
}

struct canvas canvas_within(const struct canvas *canvas, struct rect rect)
{
    struct canvas inside = *canvas;

    inside.clip = rect_intersection(canvas->clip, rect);
    return inside;
}

void canvas_fill(const struct canvas *canvas, struct rect rect, uint32_t color)
{
    rect = rect_intersection(canvas->clip, rect);
    color = theme_color(canvas->theme, color);
    if (canvas->svg) {
        svg_fill(canvas->svg, rect, color, OPAQUE);
        return;
    }
    uint32_t *first = canvas_pixel(canvas, rect.x, rect.y);

    for (int x = 0; x < rect.width; x++)
        first[x] = color;
    for (int y = 1; y < rect.height; y++) {
        if (rect.width == 1) /* as charts are drawn; a call would cost more */
            *canvas_pixel(canvas, rect.x, rect.y + y) = color;
        else
            memcpy(canvas_pixel(canvas, rect.x, rect.y + y), first,
                   (size_t)rect.width * sizeof *first);
    }
}

void canvas_tint(const struct canvas *canvas, struct rect rect, uint32_t color, unsigned opacity)
{
    rect = rect_intersection(canvas->clip, rect);
    color = theme_color(canvas->theme, color);
    if (canvas->svg) {
        svg_fill(canvas->svg, rect, color, opacity);
        return;
    }
    for (int y = rect.y; y < rect_bottom(rect); y++) {
        uint32_t *row = canvas_pixel(canvas, rect.x, y);

        for (int x = 0; x < rect.width; x++)
            row[x] = color_mix(row[x], color, opacity);
    }
}

void canvas_outline(const struct canvas *canvas, struct rect rect, int thickness, uint32_t color)
{
    const int right = rect_right(rect) - thickness;
    const int bottom = rect_bottom(rect) - thickness;

    canvas_fill(canvas, (struct rect){rect.x, rect.y, rect.width, thickness}, color);
    canvas_fill(canvas, (struct rect){rect.x, bottom, rect.width, thickness}, color);
    canvas_fill(canvas, (struct rect){rect.x, rect.y, thickness, rect.height}, color);
    canvas_fill(canvas, (struct rect){right, rect.y, thickness, rect.height}, color);
}

/* `depth` is how far the pixel's centre lies inside the shape. */
static void shade(const struct canvas *canvas, int x, int y, double depth, uint32_t color)
{
    if (depth <= -0.5 || !rect_contains(canvas->clip, x, y))
        return;
    uint32_t *pixel = canvas_pixel(canvas, x, y);
    *pixel = color_mix(*pixel, color, (unsigned)(MIN(depth + 0.5, 1) * OPAQUE));
}

void canvas_rounded(const struct canvas *canvas, struct rect rect, int radius, uint32_t color)
{
    radius = MIN(radius, MIN(rect.width, rect.height) / 2);
    color = theme_color(canvas->theme, color);
    if (canvas->svg) {
        svg_rounded(canvas->svg, canvas->clip, rect, radius, color);
        return;
    }
    const int inner = rect.width - 2 * radius;

    canvas_fill(canvas, rect_inset(rect, 0, radius), color);
    canvas_fill(canvas, (struct rect){rect.x + radius, rect.y, inner, radius}, color);
    canvas_fill(canvas, (struct rect){rect.x + radius, rect_bottom(rect) - radius, inner, radius},
                color);
    for (int y = 0; y < radius; y++) {
        for (int x = 0; x < radius; x++) {
            double depth = radius - hypot(radius - x - 0.5, radius - y - 0.5);

            shade(canvas, rect.x + x, rect.y + y, depth, color);
            shade(canvas, rect_right(rect) - 1 - x, rect.y + y, depth, color);
            shade(canvas, rect.x + x, rect_bottom(rect) - 1 - y, depth, color);
            shade(canvas, rect_right(rect) - 1 - x, rect_bottom(rect) - 1 - y, depth, color);
        }
    }
}

static struct point transposed(struct point point)
{
    return (struct point){point.y, point.x};
}

/* Steps along the longer axis, and only where that is inside the clip. */
void canvas_line(const struct canvas *canvas, struct point from, struct point to, double thickness,
                 uint32_t color)
{
    const bool steep = fabs(to.y - from.y) > fabs(to.x - from.x);
    const struct point a = steep ? transposed(from) : from;
    const struct point b = steep ? transposed(to) : to;
    const int least = MAX((int)floor(MIN(a.x, b.x)), steep ? canvas->clip.y : canvas->clip.x);
    const int most =
        MIN((int)ceil(MAX(a.x, b.x)), steep ? rect_bottom(canvas->clip) : rect_right(canvas->clip));
    const double slope = a.x == b.x ? 0 : (b.y - a.y) / (b.x - a.x);
    const double foreshortening = 1 / hypot(1, slope);

    color = theme_color(canvas->theme, color);
    if (canvas->svg) {
        svg_line(canvas->svg, canvas->clip, from, to, thickness, color);
        return;
    }
    for (int along = least; along < most; along++) {
        double middle = a.y + (along + 0.5 - a.x) * slope;

        for (int across = (int)(middle - thickness) - 1; across <= middle + thickness; across++)
            shade(canvas, steep ? across : along, steep ? along : across,
                  thickness / 2 - fabs(across + 0.5 - middle) * foreshortening, color);
    }
}

/* Signed, so that a point is on the same side of all three edges when inside. */
static double side(struct point from, struct point to, struct point point)
{
    return ((to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x)) /
           fmax(hypot(to.x - from.x, to.y - from.y), 1e-9);
}

void canvas_triangle(const struct canvas *canvas, struct point a, struct point b, struct point c,
                     uint32_t color)
{
    const double sign = side(a, b, c) < 0 ? -1 : 1;

    color = theme_color(canvas->theme, color);
    if (canvas->svg) {
        svg_triangle(canvas->svg, canvas->clip, (struct point[]){a, b, c}, color);
        return;
    }
    for (int y = (int)fmin(a.y, fmin(b.y, c.y)); y <= fmax(a.y, fmax(b.y, c.y)); y++) {
        for (int x = (int)fmin(a.x, fmin(b.x, c.x)); x <= fmax(a.x, fmax(b.x, c.x)); x++) {
            struct point centre = {x + 0.5, y + 0.5};
            double depth = fmin(sign * side(a, b, centre),
                                fmin(sign * side(b, c, centre), sign * side(c, a, centre)));

            shade(canvas, x, y, depth, color);
        }
    }
}
