/* The pane's two small charts: a site's histogram, and runs against a parameter. */
#include "base/order.h"
#include "paint/parts.h"
#include "present/words.h"
#include "view/ruler.h"

enum { MOST_BARS = 40, LEAST_BARS = 12, LINE_PX = 18, Y_LABELS_PX = 64, X_LABEL_PX = 64 };

/* A range of x this wide is taken to be a sweep by factors. */
#define LEAST_LOGARITHMIC_RATIO 16

struct bars {
    struct bucket all[MOST_BARS];
    int count;
    int first;   /* bucket */
    int per_bar; /* buckets */
    uint64_t tallest;
};

static struct bars bars_of(const struct site_time *time)
{
    int last = bucket_of(interval_ns(time->all.longest.range));
    struct bars bars = {.first = last};
    GHashTableIter each;
    void *key = NULL;
    void *bucket = NULL;

    for (g_hash_table_iter_init(&each, time->buckets); g_hash_table_iter_next(&each, &key, NULL);)
        bars.first = MIN(bars.first, GPOINTER_TO_INT(key));
    const int margin = MAX(LEAST_BARS - (last - bars.first), 0) / 2;

    bars.first -= margin;
    last += margin;
    bars.per_bar = (last - bars.first) / MOST_BARS + 1;
    bars.count = (last - bars.first) / bars.per_bar + 1;
    for (g_hash_table_iter_init(&each, time->buckets);
         g_hash_table_iter_next(&each, &key, &bucket);) {
        struct bucket *bar = &bars.all[(GPOINTER_TO_INT(key) - bars.first) / bars.per_bar];

        bucket_add(bar, bucket);
        bars.tallest = MAX(bars.tallest, bar->count);
    }
    return bars;
}

static double bar_least_ns(const struct bars *bars, double bar)
{
    return bucket_least_ns(bars->first + (int)(bar * bars->per_bar));
}

void paint_histogram(const struct painter *painter, const struct site_time *time, struct rect rect)
{
    const struct canvas canvas = canvas_within(painter->canvas, rect);
    const struct color_rule rule = scene_color_rule(painter->scene);
    const struct bars bars = bars_of(time);
    const uint32_t color =
        ink_color(rule.palette,
                  color_rule_site_ink(&rule, painter->scene->pane.study->scope.run, time->place));
    g_autofree char *title = g_strdup_printf(
        "Durations of %s", document_site_label(painter->scene->document, time->place));

    rect = rect_inset(rect, px(painter, 12), px(painter, 2));
    font_draw(painter->fonts->small, &canvas, cut_top(&rect, px(painter, LINE_PX)), ALIGN_LEFT,
              COLOR_MUTED, title);
    const struct rect axis = cut_bottom(&rect, px(painter, LINE_PX));

    canvas_fill(&canvas, rect, COLOR_PLOT);
    for (enum align at = ALIGN_LEFT; at <= ALIGN_RIGHT; at++)
        font_draw(painter->fonts->small, &canvas, axis, at, COLOR_MUTED,
                  DURATION(bar_least_ns(&bars, bars.count * (int)at / 2.0)));
    for (int i = 0; i < bars.count; i++) {
        const struct bucket *bar = &bars.all[i];
        const int x = rect.x + rect.width * i / bars.count;
        const struct rect column = {x, rect.y, rect.x + rect.width * (i + 1) / bars.count - x,
                                    rect.height};
        /* The rare ones are what there is to find. */
        const int height =
            MAX((int)((double)rect.height * (double)bar->count / (double)MAX(bars.tallest, 1)),
                px(painter, 3));
        const struct pane_target target = {
            TARGET_BUCKET,
            .where = {bar->longest.lane, bar->longest.range.start_ns, time->kind,
                      bar->longest.site},
            .count = bar->count,
            .least_ns = bar_least_ns(&bars, i),
            .most_ns = bar_least_ns(&bars, i + 1),
        };

        if (bar->count == 0)
            continue;
        if (pane_add_spot(painter, &canvas, column, target, "bar"))
            canvas_fill(&canvas, column, COLOR_RAISED);
        canvas_fill(&canvas,
                    (struct rect){x, rect_bottom(rect) - height, MAX(column.width - 1, 1), height},
                    color);
    }
}

struct axes {
    struct rect rect;
    double least_x;
    double most_x;
    double most_ns;
};

static const struct plot_point *point_at(const struct plot *plot, guint index)
{
    return &g_array_index(plot->points, struct plot_point, index);
}

static struct point place(const struct axes *axes, double x, double y_ns)
{
    double across = (x / 2 - axes->least_x / 2) / (axes->most_x / 2 - axes->least_x / 2);

    if (axes->least_x > 0 && axes->most_x >= LEAST_LOGARITHMIC_RATIO * axes->least_x)
        across = (log(x) - log(axes->least_x)) / (log(axes->most_x) - log(axes->least_x));
    return (struct point){axes->rect.x +
                              axes->rect.width * (isfinite(across) ? 0.05 + 0.9 * across : 0.5),
                          rect_bottom(axes->rect) - axes->rect.height * y_ns / axes->most_ns};
}

static int by_x(const void *a, const void *b)
{
    const double left = ((const struct plot_point *)a)->x;
    const double right = ((const struct plot_point *)b)->x;

    return COMPARE(left, right);
}

/* The values that were tried, as far as they have room. */
static void paint_axes(const struct painter *painter, const struct canvas *canvas,
                       const struct plot *plot, const struct axes *axes)
{
    const struct rect rect = axes->rect;
    const int line = px(painter, LINE_PX);
    const int half = px(painter, X_LABEL_PX) / 2;
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(struct plot_point));
    const struct ruler ruler = ruler_new((struct interval){0, (int64_t)MIN(axes->most_ns, 1e18)},
                                         MAX(rect.height / (2 * line), 2));
    int free_from = INT_MIN;

    canvas_fill(canvas, rect, COLOR_PLOT);
    for (int64_t ns = 0; (double)ns <= MIN(axes->most_ns, 1e18); ns += ruler.step_ns) {
        const int y = (int)place(axes, axes->least_x, (double)ns).y;
        g_autofree char *label = ruler_label(&ruler, ns);

        canvas_fill(canvas, (struct rect){rect.x, y, rect.width, 1}, COLOR_RULE);
        font_draw(
            painter->fonts->small, canvas,
            (struct rect){canvas->clip.x, y - line / 2, rect.x - canvas->clip.x - line / 3, line},
            ALIGN_RIGHT, COLOR_MUTED, label);
    }
    g_array_sort(g_array_append_vals(points, plot->points->data, plot->points->len), by_x);
    for (guint i = 0; i < points->len; i++) {
        const double value = g_array_index(points, struct plot_point, i).x;
        const int x = (int)place(axes, value, 0).x;
        g_autofree char *label = g_strdup_printf("%.7g", value);
        const int width = font_width(painter->fonts->small, label);

        if (x - width / 2 < free_from)
            continue;
        font_draw(painter->fonts->small, canvas,
                  (struct rect){x - half, rect_bottom(rect), 2 * half, line}, ALIGN_CENTER,
                  COLOR_MUTED, label);
        free_from = x + width / 2 + line / 2;
    }
}

/* A dot for each run, and a line through the means of those that repeat a value. */
static void paint_points(const struct painter *painter, const struct canvas *canvas,
                         const struct plot *plot, const struct axes *axes)
{
    const int radius = px(painter, 3);
    struct point before = {0};

    for (guint first = 0, end = 0; first < plot->points->len; first = end) {
        const struct plot_point *point = point_at(plot, first);
        const uint32_t color = run_color(painter->scene, point->series);
        double sum_ns = 0;

        for (; end < plot->points->len && point_at(plot, end)->series == point->series &&
               point_at(plot, end)->x == point->x;
             end++) {
            const struct point dot = place(axes, point->x, point_at(plot, end)->y_ns);

            canvas_rounded(
                canvas,
                (struct rect){(int)dot.x - radius, (int)dot.y - radius, 2 * radius, 2 * radius},
                radius, color);
            sum_ns += point_at(plot, end)->y_ns;
        }
        const struct point mean = place(axes, point->x, sum_ns / (end - first));

        if (first > 0 && point[-1].series == point->series)
            canvas_line(canvas, before, mean, 1.5 * painter->layout->scale, color);
        before = mean;
    }
}

void paint_plot(const struct painter *painter, const struct plot *plot, struct rect rect)
{
    const struct canvas canvas = canvas_within(painter->canvas, rect);
    const int line = px(painter, LINE_PX);
    struct axes axes = {.least_x = HUGE_VAL, .most_x = -HUGE_VAL, .most_ns = 1};

    rect = rect_inset(rect, px(painter, 12), px(painter, 2));
    struct rect title = cut_top(&rect, line + line / 3);

    for (guint i = 0; i <= plot->series->len; i++) {
        const int used = font_draw(painter->fonts->small, &canvas, title, ALIGN_LEFT,
                                   i == 0 ? COLOR_MUTED : run_color(painter->scene, i - 1),
                                   i == 0 ? plot->title : plot->series->pdata[i - 1]);

        title.x += used + line;
        title.width -= used + line;
    }
    cut_bottom(&rect, line);
    axes.rect = cut_right(&rect, rect.width - px(painter, Y_LABELS_PX - 12));
    for (guint i = 0; i < plot->points->len; i++) {
        axes.least_x = MIN(axes.least_x, point_at(plot, i)->x);
        axes.most_x = MAX(axes.most_x, point_at(plot, i)->x);
        axes.most_ns = MAX(axes.most_ns, 1.1 * point_at(plot, i)->y_ns);
    }
    paint_axes(painter, &canvas, plot, &axes);
    paint_points(painter, &canvas, plot, &axes);
}
