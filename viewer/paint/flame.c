/* The flame graph, with the callers on top. */
#include "paint/parts.h"
#include "present/report/hot_lines.h"

enum { LEAST_NAMED_PX = 24 };

/* A function keeps its shade, which its lines have paler. Libraries are cool. */
static uint32_t color_of(const struct flame *flame)
{
    const struct flame *function = flame->kind == FLAME_LINE ? flame->parent : flame;

    if (flame->kind == FLAME_ROOT)
        return 0xb4bac4;
    if (flame->kind == FLAME_CALLEE)
        return 0x9dbfe0;
    const char *name = function->line.site->function;
    const uint32_t warm =
        color_mix(0xf0875a, 0xf2c94c, g_str_hash(name ? name : "") % 9 * OPAQUE / 8);

    return flame->kind == FLAME_LINE ? color_mix(warm, 0xffffff, OPAQUE / 2) : warm;
}

static void paint_frame(const struct painter *painter, const struct canvas *canvas,
                        const struct flame *flame, struct rect rect, bool is_above)
{
    const struct rect inside = {rect.x, rect.y, MAX(rect.width - 1, 1), rect.height - 1};
    g_autofree char *label = rect.width >= px(painter, LEAST_NAMED_PX) ? flame_label(flame) : NULL;
    const bool is_pointed_at =
        pane_add_spot(painter, canvas, rect, (struct pane_target){TARGET_FLAME, .flame = flame},
                      label ? label : "");

    canvas_fill(canvas, inside,
                color_mix(color_of(flame), 0xffffff, is_pointed_at ? OPAQUE / 3 : 0));
    if (is_above)
        canvas_tint(canvas, inside, COLOR_WINDOW, OPAQUE / 4);
    if (!label)
        return;
    const struct rect box = rect_inset(inside, px(painter, 2), 0);
    const bool wants_number = flame->kind == FLAME_LINE && strrchr(label, ':') &&
                              font_width(painter->fonts->small, label) > box.width;

    font_draw(painter->fonts->small, canvas, box, ALIGN_LEFT, COLOR_DARK_TEXT,
              wants_number ? strrchr(label, ':') : label);
}

static void paint_tree(const struct painter *painter, const struct canvas *canvas,
                       const struct flame *flame, double x, double per_ns, int y)
{
    const int pitch = px(painter, FLAME_ROW_PX);
    const double right = x + (double)flame->line.time_ns * per_ns;

    if (right - x < 1 || y >= rect_bottom(canvas->clip))
        return;
    paint_frame(painter, canvas, flame, (struct rect){(int)x, y, (int)right - (int)x, pitch},
                false);
    for (guint i = 0; i < flame->children->len; i++) {
        paint_tree(painter, canvas, flame_child(flame, i), x, per_ns, y + pitch);
        x += (double)flame_child(flame, i)->line.time_ns * per_ns;
    }
}

void paint_flame(const struct painter *painter, const struct flame *zoomed, struct rect rect)
{
    const struct canvas canvas = canvas_within(painter->canvas, rect);
    const int pitch = px(painter, FLAME_ROW_PX);
    const int margin = px(painter, 8);
    struct rect row = {rect.x + margin, rect.y - painter->scene->pane.scroll_px,
                       rect.width - margin, pitch};

    for (const struct flame *above = zoomed->parent; above; above = above->parent)
        row.y += pitch;
    paint_tree(painter, &canvas, zoomed, row.x, row.width / (double)zoomed->line.time_ns, row.y);
    for (const struct flame *above = zoomed->parent; above; above = above->parent) {
        row.y -= pitch;
        paint_frame(painter, &canvas, above, row, true);
    }
}
