/* What several parts of the window are drawn with. */
#include "paint/parts.h"

void paint_card(const struct painter *painter, struct rect rect)
{
    const int border = px(painter, 1);

    canvas_rounded(painter->canvas, rect, px(painter, 6), COLOR_HOVERED);
    canvas_rounded(painter->canvas, rect_inset(rect, border, border), px(painter, 5), COLOR_CHROME);
}

void paint_chevron(const struct painter *painter, const struct canvas *canvas, int x, int y,
                   bool down)
{
    const double wide = 4 * painter->layout->scale;
    const double deep = 2.5 * painter->layout->scale;

    if (down)
        canvas_triangle(canvas, (struct point){x - wide, y - deep},
                        (struct point){x + wide, y - deep}, (struct point){x, y + deep},
                        COLOR_MUTED);
    else
        canvas_triangle(canvas, (struct point){x - deep, y - wide},
                        (struct point){x - deep, y + wide}, (struct point){x + deep, y},
                        COLOR_MUTED);
}

void paint_patch(const struct painter *painter, const struct canvas *canvas, struct rect rect,
                 uint32_t color)
{
    const int line = px(painter, 1);

    if (canvas->theme == THEME_LIGHT && rect.width > 2 * line) {
        canvas_rounded(canvas, rect, 2 * line,
                       color_mix(theme_color(canvas->theme, color), 0, OPAQUE / 3));
        rect = rect_inset(rect, line, line);
    }
    canvas_rounded(canvas, rect, canvas->theme == THEME_LIGHT ? line : 2 * line, color);
}

void paint_tag(const struct painter *painter, const struct canvas *canvas, struct rect box,
               enum align align, uint32_t ground, const char *text)
{
    const int padding = px(painter, 6);
    const int width = MIN(font_width(painter->fonts->small, text) + 2 * padding, box.width);
    const int height = MIN(px(painter, 18), box.height);
    const struct rect tag = {box.x + (box.width - width) * (int)align / 2,
                             box.y + (box.height - height) / 2, width, height};

    canvas_rounded(canvas, tag, px(painter, 4), ground);
    font_draw(painter->fonts->small, canvas, rect_inset(tag, padding, 0), ALIGN_CENTER, COLOR_TEXT,
              text);
}

uint32_t run_color(const struct scene *scene, unsigned run)
{
    const uint32_t hue = ink_color(scene->preferences.palette, INK_HUE + run % HUES);

    return scene->preferences.theme == THEME_LIGHT ? color_mix(hue, 0, OPAQUE / 4) : hue;
}

void paint_scrollbar(const struct painter *painter, struct rect bar, int content_px, int scroll_px)
{
    const struct scene *scene = painter->scene;
    const struct rect thumb = scrollbar_thumb(painter->layout, bar, content_px, scroll_px);
    const int inset = px(painter, 3);

    if (thumb.height == 0)
        return;
    canvas_rounded(painter->canvas, rect_inset(bar, inset, 0), inset + 1, COLOR_CHROME);
    canvas_rounded(painter->canvas, rect_inset(thumb, inset, 0), inset + 1,
                   rect_contains(thumb, scene->pointer_x, scene->pointer_y) ? COLOR_TEXT
                                                                            : COLOR_MUTED);
}
