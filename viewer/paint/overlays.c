/* What lies over the lanes: the selection, its arrows, and dragged or measured ranges. */
#include "index/links.h"
#include "paint/parts.h"
#include "trace/text.h"

enum { RANGE_OPACITY = 56, ARROWHEAD_PX = 8, COLOR_ARROW = 0xffd166 };

static void paint_frame(const struct painter *painter, const struct canvas *canvas,
                        struct rect rect)
{
    const int line = px(painter, 1);

    canvas_outline(canvas, rect_inset(rect, -2 * line, -2 * line), 3 * line, COLOR_WINDOW);
    canvas_outline(canvas, rect_inset(rect, -2 * line, -2 * line), 2 * line, COLOR_ACCENT);
}

static void paint_arrow(const struct painter *painter, const struct canvas *canvas,
                        struct point from, struct point to, uint32_t color)
{
    const double scale = painter->layout->scale;
    const double length = fmax(hypot(to.x - from.x, to.y - from.y), 1);
    const struct point unit = {(to.x - from.x) / length, (to.y - from.y) / length};

    /* First a dark rim, so that it shows on any bar. */
    for (int rim = 1; rim >= 0; rim--) {
        const double size = (ARROWHEAD_PX + 3 * rim) * scale;
        const struct point tip = {to.x + unit.x * 2 * rim * scale, to.y + unit.y * 2 * rim * scale};
        const struct point base = {tip.x - unit.x * size, tip.y - unit.y * size};
        const struct point wing = {-unit.y * size / 2, unit.x * size / 2};
        const int radius = px(painter, 3 + rim);
        const uint32_t shade = rim ? COLOR_WINDOW : color;

        canvas_line(canvas, from, base, (1.5 + 2 * rim) * scale, shade);
        canvas_triangle(canvas, tip, (struct point){base.x + wing.x, base.y + wing.y},
                        (struct point){base.x - wing.x, base.y - wing.y}, shade);
        canvas_rounded(
            canvas,
            (struct rect){(int)from.x - radius, (int)from.y - radius, 2 * radius, 2 * radius},
            radius, shade);
    }
}

/* Within one lane an arrow slopes, so that several can be told apart. */
static struct point anchor(const struct scene *scene, const struct row *row, int64_t time_ns,
                           double height)
{
    struct rect rect = scene_span_rect(scene, row, &(struct span){time_ns, time_ns});

    return (struct point){rect.x, rect.y + rect.height * height};
}

static void paint_link(const struct painter *painter, const struct canvas *canvas,
                       const struct row *own, const struct link *link)
{
    const struct scene *scene = painter->scene;
    const uint32_t sites[] = {link->other.site, own->content.site};
    const struct row *other =
        rows_find_lane(scene->rows, link->other.lane, sites, G_N_ELEMENTS(sites));

    if (!other)
        return;
    struct point here = anchor(scene, own, link->own_ns, 0.5);
    struct point there = anchor(scene, other, link->other_ns, other == own ? 0.15 : 0.5);
    bool outward =
        link->role == LINK_SUCCESSOR || link->role == LINK_HOLDER || link->role == LINK_LATE_RANK;

    paint_arrow(painter, canvas, outward ? here : there, outward ? there : here,
                link->role == LINK_CREATOR ? COLOR_ACCENT : COLOR_ARROW);
}

static void paint_pick(const struct painter *painter, const struct canvas *canvas,
                       const struct pick *pick, const GArray *links)
{
    const struct row *row = pick->lane ? scene_row_of(painter->scene, pick) : NULL;

    if (!row)
        return;
    paint_frame(painter, canvas, scene_span_rect(painter->scene, row, &pick->span));
    for (guint i = 0; links && i < links->len; i++)
        paint_link(painter, canvas, row, &g_array_index(links, struct link, i));
}

static void paint_range(const struct painter *painter, struct interval range)
{
    const struct scene *scene = painter->scene;
    const struct rect ruler = painter->layout->ruler;
    const int height = rect_bottom(painter->layout->lanes) - ruler.y;
    const struct canvas canvas =
        canvas_within(painter->canvas, (struct rect){ruler.x, ruler.y, ruler.width, height});

    if (interval_ns(range) <= 0 || !interval_overlaps(range, scene->axis.range))
        return;
    const int from = scene_x(scene, scene_grid(scene), range.start_ns);
    const int to = scene_x(scene, scene_grid(scene), range.end_ns);
    const int line = px(painter, 1);
    const int half_tag = px(painter, 40);
    const int middle = CLAMP((MAX(from, ruler.x) + MIN(to, rect_right(ruler))) / 2,
                             ruler.x + half_tag, rect_right(ruler) - half_tag);
    g_autofree char *duration = text_duration(interval_ns(range));

    canvas_tint(&canvas, (struct rect){from, ruler.y, to - from, height}, COLOR_ACCENT,
                RANGE_OPACITY);
    canvas_fill(&canvas, (struct rect){from, ruler.y, line, height}, COLOR_ACCENT);
    canvas_fill(&canvas, (struct rect){to, ruler.y, line, height}, COLOR_ACCENT);
    paint_tag(painter, &canvas,
              (struct rect){middle - half_tag, ruler.y, 2 * half_tag, ruler.height}, ALIGN_CENTER,
              COLOR_CHOSEN, duration);
}

void paint_overlays(const struct painter *painter)
{
    const struct canvas canvas = canvas_within(painter->canvas, painter->layout->lanes);

    paint_path(painter, &canvas);
    paint_pick(painter, &canvas, &painter->scene->worst, NULL);
    paint_pick(painter, &canvas, &painter->scene->selection, painter->scene->links);
    paint_range(painter, painter->scene->measured);
    paint_range(painter, painter->scene->dragged);
}
