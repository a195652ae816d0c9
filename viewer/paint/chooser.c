/* The card on which a trace to open is chosen. */
#include "paint/parts.h"
#include "trace/text.h"

/* Of a long path, the end is what is being typed. */
static void paint_typed_path(const struct painter *painter, struct rect rect)
{
    const struct chooser *chooser = painter->scene->chooser;
    struct font *font = painter->fonts->text;
    g_autofree char *path = text_printable(chooser->path->str);
    const char *tail = path;

    canvas_rounded(painter->canvas, rect, px(painter, 4), COLOR_CHOSEN);
    rect = rect_inset(rect, px(painter, 8), 0);
    const int used = font_draw(painter->fonts->bold, painter->canvas, rect, ALIGN_LEFT, COLOR_TEXT,
                               chooser->adds ? "Compare with  " : "Open  ");

    rect.x += used;
    rect.width -= used;
    while (*tail && font_width(font, tail) > rect.width)
        tail = g_utf8_next_char(tail);
    rect.x += font_draw(font, painter->canvas, rect, ALIGN_LEFT, COLOR_TEXT, tail);
    rect.width = px(painter, 1);
    canvas_fill(painter->canvas, rect_inset(rect, 0, px(painter, 5)), COLOR_TEXT);
}

void paint_chooser(const struct painter *painter)
{
    const struct scene *scene = painter->scene;

    if (!scene->chooser)
        return;
    const struct chooser_layout layout = chooser_layout(scene->chooser, painter->layout);
    const int indent = px(painter, 8);

    paint_card(painter, layout.card);
    paint_typed_path(painter, chooser_line(&layout, 0));
    for (int i = 0; i < layout.names; i++) {
        const struct rect rect = chooser_line(&layout, 1 + i);
        g_autofree char *name = text_printable(scene->chooser->names->pdata[layout.first_name + i]);

        if (layout.first_name + i == scene->chooser->marked)
            canvas_rounded(painter->canvas, rect, px(painter, 4), COLOR_HOVERED);
        else if (rect_contains(rect, scene->pointer_x, scene->pointer_y))
            canvas_rounded(painter->canvas, rect, px(painter, 4), COLOR_RAISED);
        font_draw(painter->fonts->text, painter->canvas, rect_inset(rect, indent, 0), ALIGN_LEFT,
                  COLOR_TEXT, name);
    }
    font_draw(painter->fonts->small, painter->canvas,
              rect_inset(chooser_line(&layout, 1 + layout.names), indent, 0), ALIGN_LEFT,
              COLOR_MUTED, "Tab completes. Enter opens a trace, or all in a directory.");
}
