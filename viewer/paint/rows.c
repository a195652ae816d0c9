/* The list of rows: names, headings and the scroll bar. */
#include "paint/parts.h"
#include "present/words.h"
#include "trace/text.h"
#include "view/headings.h"

#define LOW_CPU_SHARE 0.9

static void paint_heading(const struct painter *painter, const struct canvas *canvas,
                          const struct row *row)
{
    const struct rect lane = scene_row_rect(painter->scene, row);
    const int gap = px(painter, 12);
    struct rect rest = {2 * gap, lane.y, rect_right(lane) - 2 * gap, lane.height};
    g_autoptr(GString) about = g_string_new(NULL);
    g_autofree char *title = describe_heading(painter->scene, row, about);
    uint32_t color = COLOR_TEXT;

    if (row->type == ROW_RUN) {
        canvas_fill(canvas, (struct rect){0, lane.y + 1, rect_right(lane), lane.height - 2},
                    COLOR_RAISED);
        color = row->folded ? COLOR_MUTED : run_color(painter->scene, row->content.lane->run);
    }
    paint_chevron(painter, canvas, gap + px(painter, 2), lane.y + lane.height / 2, !row->folded);
    if (row_has_image(row))
        rest.width = lane.x - rest.x - px(painter, 2);
    int used = font_draw(painter->fonts->bold, canvas, rest, ALIGN_LEFT, color, title) + gap;
    used = MAX(used, lane.x - rest.x);
    rest.x += used;
    rest.width -= used;
    if (!row_has_image(row))
        font_draw(painter->fonts->small, canvas, rest, ALIGN_LEFT, COLOR_MUTED, about->str);
}

/* Always where named regions are all there is to go by; else only if it is low. */
static void paint_cpu_share(const struct painter *painter, const struct canvas *canvas,
                            const struct row *row, struct rect name, int name_px)
{
    const struct trace_totals *totals = painter->scene->totals;
    const double share = totals ? lane_cpu_share(totals, row->content.lane) : -1;
    struct font *font = painter->fonts->small;

    if (!totals || share < 0 || row->content.site != NO_SITE ||
        (share >= LOW_CPU_SHARE && totals->lanes[row->content.lane->id].has_bar))
        return;
    const struct word percent = word_percent(share);
    g_autofree char *text = g_strconcat(percent.text, " CPU", NULL);

    if (row->height >= 3 * name.height) {
        name.y += name.height;
        font_draw(font, canvas, name, ALIGN_LEFT, COLOR_MUTED, text);
    } else if (row->height >= name.height &&
               name_px + font_width(font, percent.text) < name.width) {
        font_draw(font, canvas, name, ALIGN_RIGHT, COLOR_MUTED, percent.text);
    }
}

/* Thin lanes are named only as often as there is room for. Returns the name's bottom. */
static int paint_name(const struct painter *painter, const struct canvas *canvas,
                      const struct row *row, int free_from)
{
    const struct scene *scene = painter->scene;
    const struct lane *lane = row->content.lane->lane;
    const struct rect rect = scene_row_rect(scene, row);
    struct font *font =
        rect.height < px(painter, 18) ? painter->fonts->small : painter->fonts->text;
    const int height = font_height(font);
    const int left = px(painter, rows_at(scene->rows, 0)->type == ROW_LANE ? 10 : 24);
    const struct rect box = {left, rect.y + MAX((rect.height - height) / 2, -1),
                             rect.x - left - px(painter, 4), height};

    const bool is_last = row == rows_at(scene->rows, scene->rows->len - 1);
    /* Among the lanes of other processes, "thread 0" would not say whose. */
    const bool needs_process =
        row->content.site != NO_SITE ||
        (rows_at(scene->rows, 0)->type == ROW_LANE && g_str_has_prefix(lane->name, "thread "));

    if (box.y < free_from || (row->height < height && row->content.site != NO_SITE) ||
        (row->height < height && !is_last && row[1].type != ROW_LANE))
        return free_from;
    g_autofree char *name = needs_process ? lane_title(lane) : text_printable(lane->name);
    const int used =
        font_draw(font, canvas, box, ALIGN_LEFT,
                  scene->selection.lane == row->content.lane ? COLOR_TEXT : COLOR_MUTED, name);

    paint_cpu_share(painter, canvas, row, box, used + px(painter, 4));
    return rect_bottom(box);
}

/* A picture cannot scroll, so it says what it leaves out. */
static void paint_overflow(const struct painter *painter, size_t first_unseen)
{
    const GArray *rows = painter->scene->rows;
    struct rect box = painter->layout->lanes;
    unsigned unseen = 0;

    for (size_t i = first_unseen; i < rows->len; i++)
        unseen += row_has_image(rows_at(rows, i));
    if (unseen == 0 || painter->scene->interactive)
        return;
    g_autofree char *text = g_strdup_printf("%u more lanes need a taller picture", unseen);
    box.y = rect_bottom(box) - px(painter, 22);
    box.height = px(painter, 22);
    paint_tag(painter, painter->canvas, box, ALIGN_CENTER, COLOR_NOTICE, text);
}

void paint_rows(const struct painter *painter)
{
    const struct scene *scene = painter->scene;
    const struct rect lanes = painter->layout->lanes;
    const struct canvas inside = canvas_within(painter->canvas, lanes);
    const struct canvas across =
        canvas_within(painter->canvas, (struct rect){0, lanes.y, rect_right(lanes), lanes.height});
    size_t next = rows_find(scene->rows, scene->scroll_px);
    int free_from = INT_MIN;

    for (; next < scene->rows->len; next++) {
        const struct row *row = rows_at(scene->rows, next);

        if (row->y - scene->scroll_px >= lanes.height)
            break;
        if (row->type == ROW_LANE)
            free_from = paint_name(painter, &across, row, free_from);
        else
            paint_heading(painter, &across, row);
        if (row_has_image(row))
            paint_lane(painter, &inside, row);
    }
    paint_scrollbar(painter, painter->layout->scrollbar, rows_height(scene->rows),
                    scene->scroll_px);
    paint_overflow(painter, next);
}
