/* A chart of measurements against their ideal and their ceiling. */
#pragma once

#include "present/html/html.h"

struct curve_point {
    double x;
    double y;
    double noise; /* as a fraction of y; NaN if unknown */
    double ideal;
    double ceiling; /* NaN if unknown */
};

struct curve {
    const char *name;
    const char *unit;
    const char *x_name;
    const struct curve_point *points; /* by x */
    size_t count;
};

void html_add_curve(struct html *html, const struct curve *curve);
