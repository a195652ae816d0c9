/* The critical path over the lanes: a line where its legs are wide, and else its share of each
 * lane. */
#include "paint/parts.h"
#include "trace/dropped.h"

enum { LEAST_LEG_PX = 4, PROBES = 8, STRIDE_PX = 4, NO_ROW = INT_MIN };

/* By lane id: the middle of its bar, for the rows in sight. */
static int *lane_heights(const struct scene *scene)
{
    const size_t count = scene->document->index->lane_count;
    int *heights = g_new(int, count);

    for (size_t i = 0; i < count; i++)
        heights[i] = NO_ROW;
    for (size_t i = rows_find(scene->rows, scene->scroll_px); i < scene->rows->len; i++) {
        const struct row *row = rows_at(scene->rows, i);
        const struct rect bar = scene_span_rect(scene, row, &(struct span){0});

        if (bar.y >= rect_bottom(scene->layout.lanes))
            break;
        if (row->type == ROW_LANE && row->content.site == NO_SITE)
            heights[row->content.lane->id] = bar.y + bar.height * 3 / 4;
    }
    return heights;
}

static void paint_stroke(const struct painter *painter, const struct canvas *canvas,
                         struct point from, struct point to, bool is_rim)
{
    canvas_line(canvas, from, to, (is_rim ? 5 : 2.5) * painter->layout->scale,
                is_rim ? COLOR_DARK_TEXT : COLOR_PATH);
}

static void paint_legs(const struct painter *painter, const struct canvas *canvas,
                       const int *heights, const struct leg *first, const struct leg *last,
                       bool is_rim)
{
    const struct scene *scene = painter->scene;
    struct point before = {0, NO_ROW};

    for (const struct leg *leg = first; leg <= last; leg++) {
        const double y = heights[leg->lane->id];
        const struct point start = {scene_x(scene, scene_grid(scene), leg->range.start_ns), y};
        const struct point end = {scene_x(scene, scene_grid(scene), leg->range.end_ns), y};

        if (y != NO_ROW)
            paint_stroke(painter, canvas, start, end, is_rim);
        if (y != NO_ROW && before.y != NO_ROW &&
            process_dropped_ns(leg->lane->lane->process,
                               (struct interval){leg[-1].range.end_ns, leg->range.start_ns}) == 0)
            paint_stroke(painter, canvas, before, start, is_rim);
        before = end;
    }
}

/* Thicker on the lanes that have more of it. Costs the same however many legs there are. */
static void paint_shares(const struct painter *painter, const struct canvas *canvas,
                         const int *heights, const GArray *legs, bool is_rim)
{
    const struct grid grid = scene_grid(painter->scene);
    const int stride = px(painter, STRIDE_PX);

    for (int x = 0; x < grid.width; x += stride) {
        int probed[PROBES];

        for (int i = 0; i < PROBES; i++) {
            const int64_t time_ns = (int64_t)grid_time(grid, x + (i + 0.5) * stride / PROBES);
            const struct leg *leg = legs_at(legs, time_ns);
            const bool is_on = leg->range.start_ns <= time_ns && time_ns < leg->range.end_ns;
            int count = 0;

            probed[i] = is_on ? heights[leg->lane->id] : NO_ROW;
            for (int earlier = 0; earlier <= i; earlier++)
                count += probed[earlier] == probed[i];
            const int height = px(painter, 0.6 * count + 2 * is_rim);

            if (probed[i] != NO_ROW)
                canvas_fill(canvas,
                            (struct rect){painter->layout->lanes.x + x, probed[i] - height / 2,
                                          stride, height},
                            is_rim ? COLOR_DARK_TEXT : COLOR_PATH);
        }
    }
}

static bool is_in_sight(const int *heights, const struct lane_index *any)
{
    const unsigned first = any->id - any->lane->number;

    for (guint i = 0; i < any->lane->process->lanes->len; i++)
        if (heights[first + i] != NO_ROW)
            return true;
    return false;
}

void paint_path(const struct painter *painter, const struct canvas *canvas)
{
    const struct scene *scene = painter->scene;

    if (!scene->shows_path || !scene->path)
        return;
    g_autofree int *heights = lane_heights(scene);

    for (guint i = 0; i < scene->path->processes->len; i++) {
        const GArray *legs = g_ptr_array_index(scene->path->processes, i);
        const struct leg *first = legs_at(legs, scene->axis.range.start_ns);
        const struct leg *last = legs_at(legs, scene->axis.range.end_ns);

        for (int is_rim = 1; is_rim >= 0 && is_in_sight(heights, first->lane); is_rim--) {
            if ((last - first) * px(painter, LEAST_LEG_PX) <= painter->layout->lanes.width)
                paint_legs(painter, canvas, heights, first, last, is_rim);
            else
                paint_shares(painter, canvas, heights, legs, is_rim);
        }
    }
}
