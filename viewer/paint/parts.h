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
void paint_button(const struct painter *painter, enum command command);
void paint_toolbar(const struct painter *painter);
void paint_menu(const struct painter *painter);
void paint_notices(const struct painter *painter);
void paint_legend(const struct painter *painter);
void paint_status(const struct painter *painter);
void paint_panel(const struct painter *painter);
void paint_tooltip(const struct painter *painter);
void paint_help(const struct painter *painter);
void paint_chooser(const struct painter *painter);

/* The lower pane. */

void paint_pane(const struct painter *painter);
void paint_flame(const struct painter *painter, const struct flame *zoomed, struct rect rect);
void paint_histogram(const struct painter *painter, const struct site_time *time, struct rect rect);
void paint_plot(const struct painter *painter, const struct plot *plot, struct rect rect);
/* Makes the part of `rect` that the canvas shows a place to click. Returns whether it is pointed
 * at. */
bool pane_add_spot(const struct painter *painter, const struct canvas *canvas, struct rect rect,
                   struct pane_target target, const char *name);

/* shapes.c */

void paint_scrollbar(const struct painter *painter, struct rect bar, int content_px, int scroll_px);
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
