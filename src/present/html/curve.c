/* A line chart in SVG, whose axes start at 0. */
#include "present/html/curve.h"

#include <math.h>

enum { WIDTH = 400, HEIGHT = 270, LEFT = 44, RIGHT = 16, TOP = 10, BOTTOM = 42 };
enum { LEAST_LABEL_GAP = 24, MOST_POINTS = 200 };

enum line { LINE_IDEAL, LINE_CEILING, LINE_MEASURED };

struct axes {
    double most_x;
    double most_y;
    double y_step;
};

static double x_of(const struct axes *axes, double x)
{
    return LEFT + (WIDTH - LEFT - RIGHT) * x / axes->most_x;
}

static double y_of(const struct axes *axes, double y)
{
    return HEIGHT - BOTTOM - (HEIGHT - BOTTOM - TOP) * y / axes->most_y;
}

/* 1, 2, 2.5 or 5 times a power of ten, of which at most five reach `most`. */
static double round_step(double most)
{
    const double power = pow(10, floor(log10(most / 5)));
    const double factor = most / 5 / power;

    return power * (factor <= 1 ? 1 : factor <= 2 ? 2 : factor <= 2.5 ? 2.5 : factor <= 5 ? 5 : 10);
}

/* An ideal that is far out of reach leaves the chart, so as not to flatten what was measured. */
static struct axes axes_for(const struct curve_point *points, size_t count)
{
    struct axes axes = {1};
    double measured = 0.01;
    double ideal = 0;

    for (const struct curve_point *point = points; point < points + count; point++) {
        axes.most_x = fmax(axes.most_x, point->x);
        measured = isfinite(point->y) ? fmax(measured, point->y) : measured;
        ideal = fmax(ideal, point->ideal);
    }
    const double most = fmax(measured, fmin(ideal, 2 * measured));

    axes.y_step = round_step(most);
    axes.most_y = axes.y_step * ceil(most / axes.y_step);
    return axes;
}

static void add_axes(struct html *html, const struct axes *axes, const struct curve *curve,
                     size_t count)
{
    double free_x = WIDTH;

    for (long i = 0; i <= lround(axes->most_y / axes->y_step); i++) {
        const double y = y_of(axes, (double)i * axes->y_step);

        html_put(html,
                 "<path class=\"rule\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" "
                 "text-anchor=\"end\">%g%s</text>",
                 LEFT, y, WIDTH - RIGHT, LEFT - 6, y + 4, (double)i * axes->y_step, curve->unit);
    }
    for (const struct curve_point *point = curve->points + count; point-- > curve->points;) {
        if (x_of(axes, point->x) > free_x)
            continue;
        html_put(html, "<text x=\"%.1f\" y=\"%d\">%g</text>", x_of(axes, point->x),
                 HEIGHT - BOTTOM + 18, point->x);
        free_x = x_of(axes, point->x) - LEAST_LABEL_GAP;
    }
    html_put(html, "<text x=\"%d\" y=\"%d\">%s</text>\n", (LEFT + WIDTH - RIGHT) / 2, HEIGHT - 4,
             curve->x_name);
}

static void add_line(struct html *html, const struct axes *axes, const struct curve_point *points,
                     size_t count, enum line line)
{
    static const char *const classes[] = {"ideal", "ceiling", "measured"};

    html_put(html, "<polyline class=\"%s\" points=\"", classes[line]);
    for (const struct curve_point *point = points; point < points + count; point++) {
        const double y = line == LINE_IDEAL     ? point->ideal
                         : line == LINE_CEILING ? point->ceiling
                                                : point->y;

        if (isfinite(y))
            html_put(html, "%.1f,%.1f ", x_of(axes, point->x), y_of(axes, y));
    }
    html_put(html, "\"/>\n");
}

static void add_point(struct html *html, const struct axes *axes, const struct curve *curve,
                      const struct curve_point *point)
{
    const double x = x_of(axes, point->x);

    if (isfinite(point->noise))
        html_put(html, "<path class=\"noise\" d=\"M%.1f %.1fV%.1f\"/>", x,
                 y_of(axes, fmax(point->y * (1 - point->noise), 0)),
                 y_of(axes, fmin(point->y * (1 + point->noise), axes->most_y)));
    html_put(html,
             "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4\"><title>%g %s: %.3g%s</title></circle>\n", x,
             y_of(axes, point->y), point->x, curve->x_name, point->y, curve->unit);
}

void html_add_curve(struct html *html, const struct curve *curve)
{
    const size_t count = MIN(curve->count, MOST_POINTS);
    const struct axes axes = axes_for(curve->points, count);

    html_put(html,
             "<figure><figcaption>%s</figcaption><svg viewBox=\"0 0 %d %d\" role=\"img\" "
             "aria-label=\"%s\">",
             curve->name, WIDTH, HEIGHT, curve->name);
    add_axes(html, &axes, curve, count);
    add_line(html, &axes, curve->points, count, LINE_IDEAL);
    if (isfinite(curve->points[0].ceiling))
        add_line(html, &axes, curve->points, count, LINE_CEILING);
    add_line(html, &axes, curve->points, count, LINE_MEASURED);
    for (size_t i = 0; i < count; i++)
        if (isfinite(curve->points[i].y))
            add_point(html, &axes, curve, &curve->points[i]);
    html_put(html, "</svg></figure>\n");
}
