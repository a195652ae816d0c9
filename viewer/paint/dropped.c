/* Marks what a lane shows only from totals: it is dimmed, over a dashed line. */
#include "index/dropped.h"
#include "paint/parts.h"

enum { VEIL_OPACITY = 110, DASH_PX = 4 };

static void label(const struct painter *painter, const struct canvas *canvas, struct rect part)
{
    static const char text[] = "drawn from totals; E goes to the nearest kept stretch";
    const char *fitting =
        part.width > font_width(painter->fonts->small, text) + px(painter, 16) ? text : "dropped";
    const int width = font_width(painter->fonts->small, fitting) + px(painter, 12);
    const int height = font_height(painter->fonts->small);

    if (part.width > width && part.height >= height)
        paint_tag(painter, canvas,
                  (struct rect){part.x + (part.width - width) / 2,
                                part.y + (part.height - height) / 2, width, height},
                  ALIGN_CENTER, COLOR_WINDOW, fitting);
}

void paint_dropped(const struct painter *painter, const struct canvas *canvas, struct rect rect,
                   const struct lane_index *lane)
{
    const struct process *process = lane->lane->process;
    const struct grid grid = scene_grid(painter->scene);
    const int thickness = MIN(px(painter, 2), rect.height / 4);
    int from = 0;

    /* Neighbouring columns that are mostly dropped make one mark. */
    for (int x = 0; process->dropped->len > 0 && x <= grid.width; x++) {
        const struct interval column = {(int64_t)grid_time(grid, x),
                                        (int64_t)grid_time(grid, x + 1) + 1};

        if (x < grid.width && interval_overlaps(column, lane->range) &&
            2 * process_dropped_ns(process, column) > interval_ns(column))
            continue;
        const struct rect part = {rect.x + from, rect.y, x - from, rect.height};

        from = x + 1;
        if (part.width == 0)
            continue;
        canvas_tint(canvas, part, COLOR_WINDOW, VEIL_OPACITY);
        for (int dash = 0; dash < part.width; dash += 2 * px(painter, DASH_PX))
            canvas_fill(canvas,
                        (struct rect){part.x + dash, rect_bottom(rect) - thickness,
                                      MIN(px(painter, DASH_PX), part.width - dash), thickness},
                        COLOR_TEXT);
        label(painter, canvas, part);
    }
}
