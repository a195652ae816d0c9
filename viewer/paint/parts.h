/* The painter's parts. Private to paint/. */
#pragma once

#include "paint/painter.h"

struct painter {
    const struct scene *scene;
    const struct layout *layout;
    const struct fonts *fonts;
    const struct canvas *canvas;
    struct painted *painted;
};

static inline int px(const struct painter *painter, double size)
{
    return layout_px(painter->layout, size);
}

void paint_charts(const struct painter *painter);
void paint_ruler(const struct painter *painter);
void paint_rows(const struct painter *painter);
void paint_dropped(const struct painter *painter, const struct canvas *canvas, struct rect rect,
                   const struct lane_index *lane);
void paint_lane(const struct painter *painter, const struct canvas *canvas, const struct row *row);
void paint_path(const struct painter *painter, const struct canvas *canvas);
void paint_overlays(const struct painter *painter);
void paint_toolbar(const struct painter *painter);
void paint_menu(const struct painter *painter);
void paint_notices(const struct painter *painter);
void paint_legend(const struct painter *painter);
void paint_status(const struct painter *painter);
void paint_panel(const struct painter *painter);
void paint_tooltip(const struct painter *painter);
void paint_help(const struct painter *painter);
void paint_chooser(const struct painter *painter);

/* shapes.c */

/* A raised box with a border, for what floats over the rest. */
void paint_card(const struct painter *painter, struct rect rect);
/* A small triangle around a point, pointing down or to the right. */
void paint_chevron(const struct painter *painter, const struct canvas *canvas, int x, int y,
                   bool down);
/* A patch of a colour of the trace, with a rim where the ground is as light. */
void paint_patch(const struct painter *painter, const struct canvas *canvas, struct rect rect,
                 uint32_t color);
/* Text on a rounded ground, aligned within `box`. */
void paint_tag(const struct painter *painter, const struct canvas *canvas, struct rect box,
               enum align align, uint32_t ground, const char *text);
uint32_t run_color(const struct scene *scene, unsigned run);
