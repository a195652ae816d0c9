/* The notices above the plots, and the legend and status line below them. */
#include "paint/parts.h"
#include "trace/text.h"
#include "view/legend.h"
#include "view/ruler.h"

enum { PROGRESS_PX = 160, SWATCH_PX = 12, HATCH_OPACITY = 220, FAINT_HATCH_OPACITY = 90 };

void paint_notices(const struct painter *painter)
{
    const GArray *notices = painter->scene->document->notices;
    const int shown = (int)MIN(notices->len, MOST_NOTICES);
    const struct rect all = painter->layout->notices;

    for (int i = 0; i < shown; i++) {
        const struct notice *notice = &g_array_index(notices, struct notice, i);
        const struct rect rect = {0, all.y + i * all.height / shown, all.width,
                                  all.height / shown - 1};
        struct rect text = rect_inset(rect, px(painter, 10), 0);

        canvas_fill(painter->canvas, rect, notice->grave ? COLOR_GRAVE : COLOR_NOTICE);
        if (i == shown - 1 && notices->len > MOST_NOTICES) {
            g_autofree char *more = g_strdup_printf("   and %u more", notices->len - MOST_NOTICES);

            text.width -= font_draw(painter->fonts->bold, painter->canvas, text, ALIGN_RIGHT,
                                    COLOR_TEXT, more);
        }
        font_draw(painter->fonts->text, painter->canvas, text, ALIGN_LEFT, COLOR_TEXT,
                  notice->text);
    }
}

static void paint_hatching(const struct canvas *canvas, struct rect rect, int line, uint32_t color)
{
    for (int x = rect.x - rect.width; x < rect_right(rect); x += 4 * line)
        canvas_line(canvas, (struct point){x, rect_bottom(rect)},
                    (struct point){x + rect.height, rect.y}, line, color);
}

static void paint_swatch(const struct painter *painter, const struct canvas *canvas,
                         struct rect rect, const struct legend_entry *entry)
{
    const struct canvas inside = canvas_within(canvas, rect);
    const uint32_t color = theme_color(canvas->theme, entry->color);
    const int line = px(painter, 1);

    if (entry->swatch == SWATCH_LINE)
        canvas_fill(&inside, rect_inset(rect, 5 * line, 0), entry->color);
    else if (entry->swatch != SWATCH_NONE)
        paint_patch(painter, &inside, rect, entry->color);
    if (entry->swatch == SWATCH_HATCH)
        paint_hatching(&inside, rect, line, color_mix(color, COLOR_HATCH, HATCH_OPACITY));
    if (entry->swatch == SWATCH_FAINT_HATCH)
        paint_hatching(&inside, rect, line, color_mix(color, COLOR_HATCH, FAINT_HATCH_OPACITY));
    if (entry->swatch == SWATCH_OUTLIER) {
        canvas_fill(&inside, (struct rect){rect.x, rect.y, rect.width, 2 * line}, COLOR_OUTLIER);
        canvas_triangle(&inside, (struct point){rect.x, rect.y},
                        (struct point){rect.x + 9 * line, rect.y},
                        (struct point){rect.x, rect.y + 9 * line}, COLOR_OUTLIER);
    }
}

void paint_legend(const struct painter *painter)
{
    const GArray *legend = painter->scene->legend;
    const struct canvas canvas = canvas_within(painter->canvas, painter->layout->legend);
    const int size = px(painter, SWATCH_PX);

    canvas_fill(&canvas, painter->layout->legend, COLOR_CHROME);
    for (guint i = 0; legend && i < legend->len; i++) {
        const struct legend_entry *entry = &g_array_index(legend, struct legend_entry, i);
        const struct rect cell = layout_legend_cell(painter->layout, (int)i);

        paint_swatch(
            painter, &canvas,
            (struct rect){cell.x + px(painter, 2), cell.y + (cell.height - size) / 2, size, size},
            entry);
        font_draw(painter->fonts->small, &canvas,
                  (struct rect){cell.x + size + px(painter, 7), cell.y,
                                cell.width - size - px(painter, 8), cell.height},
                  ALIGN_LEFT, COLOR_TEXT, entry->text);
    }
}

/* Both return the width that they took at the right. */
static int paint_progress(const struct painter *painter, struct rect rect)
{
    const struct scene *scene = painter->scene;
    const int radius = px(painter, 3);
    const int width = MIN(px(painter, PROGRESS_PX), rect.width / 4);
    struct rect bar = {rect_right(rect) - width, rect.y + rect.height / 2 - radius, width,
                       2 * radius};

    canvas_rounded(painter->canvas, bar, radius, COLOR_HOVERED);
    bar.width = (int)(width * CLAMP(scene->progress, 0.04, 1));
    canvas_rounded(painter->canvas, bar, radius, COLOR_ACCENT);
    rect.width -= width + 3 * radius;
    return width + 3 * radius +
           font_draw(painter->fonts->text, painter->canvas, rect, ALIGN_RIGHT, COLOR_TEXT,
                     scene->busy_with);
}

static int paint_position(const struct painter *painter, struct rect rect)
{
    const struct scene *scene = painter->scene;
    g_autofree char *length = text_duration(interval_ns(scene->axis.range));
    g_autoptr(GString) text = g_string_new(NULL);

    if (rect_contains(painter->layout->lanes, scene->pointer_x, scene->pointer_y)) {
        const struct grid grid = scene_grid(scene);
        const int64_t digit_ns = (int64_t)pow(10, floor(log10(fmax(grid.step_ns, 1))));
        g_autofree char *time =
            exact_time_text(scene_time(scene, grid, scene->pointer_x) / digit_ns * digit_ns);

        g_string_printf(text, "at %s  \u00b7  ", time);
    }
    g_string_append_printf(text, "%s in view", length);
    return font_draw(painter->fonts->text, painter->canvas, rect, ALIGN_RIGHT, COLOR_MUTED,
                     text->str);
}

static void paint_search(const struct painter *painter, struct rect rect)
{
    g_autofree char *typed = text_printable(painter->scene->search->str);
    g_autofree char *text = g_strconcat("Search for a name, kind or file:line:  ", typed, NULL);
    int width =
        font_draw(painter->fonts->text, painter->canvas, rect, ALIGN_LEFT, COLOR_TEXT, text);
    struct rect caret = {rect.x + width + px(painter, 1), rect.y, px(painter, 1), rect.height};

    canvas_fill(painter->canvas, rect_inset(caret, 0, px(painter, 5)), COLOR_TEXT);
}

void paint_status(const struct painter *painter)
{
    const struct scene *scene = painter->scene;
    struct rect rect = rect_inset(painter->layout->status, px(painter, 10), 0);
    const char *hint = COMMANDS[scene->hovered].help;

    if (rect.height == 0)
        return;
    canvas_fill(painter->canvas, painter->layout->status,
                scene->search ? COLOR_CHOSEN : COLOR_CHROME);
    if (scene->search) {
        paint_search(painter, rect);
        return;
    }
    if (scene->busy_with)
        rect.width -= paint_progress(painter, rect) + px(painter, 16);
    else if (scene->document)
        rect.width -= paint_position(painter, rect) + px(painter, 16);
    if (!hint)
        hint =
            "Drag to zoom, right-drag to pan, click for details, shift-drag to measure, ? for help";
    font_draw(painter->fonts->text, painter->canvas, rect, ALIGN_LEFT,
              scene->message ? COLOR_TEXT : COLOR_MUTED, scene->message ? scene->message : hint);
}
