/* The two concurrency charts and the ruler. */
#include "paint/parts.h"
#include "view/ruler.h"

enum {
    TICK_SPACING_PX = 84,
    AREA_OPACITY = 110,
    SHADE_OPACITY = 150,
    HANDLE_PX = 5,
    LINE_SMOOTHING_PX = 4
};

/* The mean over `reach` columns to each side. Negative where the chart does not reach. */
static double chart_value(const struct chart *chart, unsigned run, double time_ns, int reach)
{
    double x = chart ? floor(grid_x(chart->grid, time_ns)) : -1;

    if (!chart || x < 0 || x >= chart->grid.width)
        return -1;
    const int from = MAX((int)x - reach, 0);
    const int to = MIN((int)x + reach + 1, chart->grid.width);
    double sum = 0;

    for (int near = from; near < to; near++)
        sum += (double)chart->working[(size_t)run * chart->grid.width + near];
    return sum / (to - from);
}

/* No more threads than CPUs can be at work, though a trace may not show which were preempted. */
static unsigned ceiling_of(const struct scene *scene, unsigned number)
{
    const struct run *run = trace_run(scene->document->trace, number);
    const struct chart *chart = scene->delivery.overview;
    const unsigned threads = scene->document->threads[number];
    float most = (float)run_process(run, 0)->cpus;

    if (!chart || most == 0 || run->processes->len > 1)
        return threads;
    for (int x = 0; x < chart->grid.width; x++)
        most = MAX(most, chart->working[(size_t)number * chart->grid.width + x]);
    return MIN(threads, (unsigned)lroundf(most));
}

static unsigned most_threads(const struct scene *scene)
{
    unsigned most = 1;

    for (guint run = 0; run < scene->document->trace->runs->len; run++)
        if (scene->shown[run])
            most = MAX(most, ceiling_of(scene, run));
    return most;
}

static void paint_series(const struct painter *painter, struct rect rect, struct grid grid,
                         const struct chart *chart, unsigned run, bool as_area)
{
    const struct scene *scene = painter->scene;
    const struct canvas canvas = canvas_within(painter->canvas, rect);
    const uint32_t color = run_color(scene, run);
    const uint32_t area = color_mix(theme_color(canvas.theme, COLOR_PLOT), color, AREA_OPACITY);
    const int line = px(painter, 1);
    const double per_thread = (double)rect.height / most_threads(scene);
    /* Jagged lines of several runs would be one tangle. */
    const int reach = scene->document->trace->runs->len > 1 ? px(painter, LINE_SMOOTHING_PX) : 0;
    int before = -1;

    for (int x = 0; x < rect.width; x++) {
        double time_ns = grid_time(grid, x + 0.5);
        double working = chart_value(chart, run, time_ns, reach);

        if (working < 0)
            working = chart_value(scene->delivery.overview, run, time_ns, 0);
        if (working < 0 || time_ns > (double)trace_run(scene->document->trace, run)->duration_ns)
            continue;
        int top = rect_bottom(rect) - CLAMP((int)lround(working * per_thread), line, rect.height);
        int from = before < 0 ? top : MIN(top, before);
        int to = before < 0 ? top : MAX(top, before);

        if (as_area)
            canvas_fill(&canvas, (struct rect){rect.x + x, top, 1, rect_bottom(rect) - top}, area);
        else
            canvas_fill(&canvas, (struct rect){rect.x + x, from, line, to - from + line}, color);
        before = top;
    }
}

static void paint_chart(const struct painter *painter, struct rect rect, struct grid grid,
                        const struct chart *chart, const char *title)
{
    const struct scene *scene = painter->scene;
    const int margin = px(painter, 10);
    const struct rect caption = {margin, rect.y, rect.x - 2 * margin + px(painter, 4),
                                 px(painter, 16)};
    g_autofree char *scale = g_strdup_printf("0\u2013%u at work", most_threads(scene));

    canvas_fill(painter->canvas, rect, COLOR_PLOT);
    /* Several runs are lines only, so that none hides another. */
    if (scene->document->trace->runs->len == 1)
        paint_series(painter, rect, grid, chart, 0, true);
    for (guint run = 0; run < scene->document->trace->runs->len; run++)
        if (scene->shown[run])
            paint_series(painter, rect, grid, chart, run, false);
    font_draw(painter->fonts->text, painter->canvas, caption, ALIGN_LEFT, COLOR_TEXT, title);
    font_draw(painter->fonts->small, painter->canvas,
              (struct rect){caption.x, rect_bottom(caption), caption.width, caption.height},
              ALIGN_LEFT, COLOR_MUTED, scale);
}

static void paint_handles(const struct painter *painter)
{
    const struct scene *scene = painter->scene;
    const struct rect rect = painter->layout->overview;
    const int left =
        MAX(scene_x(scene, scene_whole_grid(scene), scene->axis.range.start_ns), rect.x);
    const int right = scene_x(scene, scene_whole_grid(scene), scene->axis.range.end_ns);
    const int width = px(painter, HANDLE_PX);
    const int overhang = px(painter, 2);

    canvas_tint(painter->canvas, (struct rect){rect.x, rect.y, left - rect.x, rect.height},
                COLOR_WINDOW, SHADE_OPACITY);
    canvas_tint(painter->canvas,
                (struct rect){right, rect.y, rect_right(rect) - right, rect.height}, COLOR_WINDOW,
                SHADE_OPACITY);
    for (int side = 0; side < 2; side++)
        canvas_rounded(painter->canvas,
                       (struct rect){side ? right : left - width, rect.y - overhang, width,
                                     rect.height + 2 * overhang},
                       overhang, COLOR_MUTED);
}

void paint_charts(const struct painter *painter)
{
    const struct scene *scene = painter->scene;

    if (painter->layout->detail.height == 0)
        return;
    paint_chart(painter, painter->layout->overview, scene_whole_grid(scene),
                scene->delivery.overview,
                scene->document->is_truncated ? "Kept part" : "Whole run");
    paint_handles(painter);
    paint_chart(painter, painter->layout->detail, scene_grid(scene), scene->delivery.detail,
                "In view");
}

void paint_ruler(const struct painter *painter)
{
    const struct scene *scene = painter->scene;
    const struct rect rect = painter->layout->ruler;
    const struct ruler ruler =
        ruler_new(scene->axis.range, rect.width / px(painter, TICK_SPACING_PX));
    const int line = px(painter, 1);
    const int gap = px(painter, 4);

    for (int64_t time_ns = ruler.first_ns; time_ns <= scene->axis.range.end_ns;
         time_ns += ruler.step_ns) {
        int x = CLAMP(scene_x(scene, scene_grid(scene), time_ns), rect.x, rect_right(rect) - line);
        g_autofree char *label = ruler_label(&ruler, time_ns);
        struct rect box = {x + gap, rect.y + line, rect_right(rect) - x, rect.height};

        canvas_fill(painter->canvas,
                    (struct rect){x, rect.y + 2 * gap, line, rect.height - 2 * gap}, COLOR_HOVERED);
        if (font_width(painter->fonts->small, label) <= box.width)
            font_draw(painter->fonts->small, painter->canvas, box, ALIGN_LEFT, COLOR_MUTED, label);
    }
    if (ruler.origin_ns > 0) {
        g_autofree char *origin = exact_time_text(ruler.origin_ns);

        font_draw(
            painter->fonts->small, painter->canvas,
            (struct rect){px(painter, 10), rect.y + line, rect.x - px(painter, 12), rect.height},
            ALIGN_LEFT, COLOR_TEXT, origin);
    }
}
