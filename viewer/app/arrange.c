/* Lays the window out, and plans its rows. */
#include "app/app.h"

enum { LONGEST_SHORT_NAME = 11, LEGEND_CELL_PX = 112, SITE_LEGEND_CELL_PX = 140 };
enum { PLOTS_PX = 190, LANE_PX = 88 }; /* roughly, with the legend and some bands */

#define USUAL_PANE_SHARE 0.4
#define MOST_PANE_SHARE 0.6

void app_toggle_group(struct app *app, int64_t group)
{
    if (!g_hash_table_remove(app->toggled, &group)) {
        int64_t *key = g_new(int64_t, 1);

        *key = group;
        g_hash_table_add(app->toggled, key);
    }
    app->planned = (struct row_plan){0};
}

static gboolean is_within_a_run(void *group, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *data)
{
    return !group_is_run(*(const int64_t *)group);
}

void app_fold_all(struct app *app)
{
    app->scene.folds_all = !app->scene.folds_all;
    g_hash_table_foreach_remove(app->toggled, is_within_a_run, NULL);
}

static bool has_long_names(const struct scene *scene)
{
    const struct index *index = scene->document->index;

    for (size_t i = 0; i < index->lane_count; i++)
        if (strlen(index->lanes[i].lane->name) > LONGEST_SHORT_NAME)
            return true;
    return scene->preferences.arrangement == VIEW_SITES || scene->document->joined_runs > 0 ||
           (scene->folds_all && run_process(trace_newest_run(index->trace), 0)->rank < 0);
}

/* It takes what a few plain lanes leave empty. */
static double pane_share(const struct app *app)
{
    const struct scene *scene = &app->scene;
    const size_t lanes = scene->document->index->lane_count;

    if (scene->preferences.pane == PANE_NONE)
        return 0;
    if (app->pane_share > 0)
        return app->pane_share;
    const double spare = 1 - app->scale * (double)(PLOTS_PX + LANE_PX * lanes) / app->height;

    return scene->interactive ? CLAMP(spare, USUAL_PANE_SHARE, MOST_PANE_SHARE) : USUAL_PANE_SHARE;
}

struct layout_request app_layout_request(const struct app *app, const GArray *legend)
{
    const struct scene *scene = &app->scene;
    struct layout_request request = {
        .width = app->width,
        .height = app->height,
        .scale = app->scale,
        .interactive = scene->interactive,
        .menu = scene->menu,
        .legend_entries = legend ? (int)legend->len : 0,
        .legend_cell_px =
            scene->preferences.coloring == COLOR_BY_SITE ? SITE_LEGEND_CELL_PX : LEGEND_CELL_PX,
        .is_figure = app->is_figure,
    };

    if (scene->document) {
        request.panel = scene->panel != PANEL_NONE;
        request.pane_share = pane_share(app);
        request.has_histogram = scene->pane.contents.histogram != NULL;
        request.long_names = has_long_names(scene);
        request.notices = (int)scene->document->notices->len;
    }
    return request;
}

static void lay_out(struct app *app)
{
    struct scene *scene = &app->scene;

    g_clear_pointer(&scene->legend, g_array_unref);
    if (scene->document && app->legend_wanted)
        scene->legend = scene_legend(scene);
    const struct layout_request request = app_layout_request(app, scene->legend);

    scene->layout = layout_new(&request);
}

static bool plans_equal(const struct row_plan *a, const struct row_plan *b)
{
    return a->index == b->index && a->totals == b->totals && a->arrangement == b->arrangement &&
           a->sort == b->sort && a->available_px == b->available_px && a->scale == b->scale &&
           a->taller_steps == b->taller_steps && a->folds_all == b->folds_all;
}

static void plan_rows(struct app *app)
{
    struct scene *scene = &app->scene;
    const struct row_plan plan = {
        .index = scene->document->index,
        .totals = scene->totals,
        .arrangement = scene->preferences.arrangement,
        .sort = scene->preferences.sort,
        .toggled = app->toggled,
        .available_px = scene->layout.lanes.height,
        .scale = app->scale,
        .taller_steps = app->taller_steps,
        .squeeze = !scene->interactive,
        .folds_all = scene->folds_all,
        .mingles = scene->document->joined_runs > 0 && scene->preferences.sort != SORT_NUMBER,
    };

    if (plans_equal(&plan, &app->planned))
        return;
    app->planned = plan;
    delivery_clear(&scene->delivery);
    g_clear_pointer(&scene->rows, g_array_unref);
    scene->rows = rows_new(&plan);
    for (guint run = 0; run < scene->document->trace->runs->len; run++)
        scene->shown[run] = !g_hash_table_contains(app->toggled, &(int64_t){run_group(run)});
    axis_set_extent(&scene->axis, document_extent(scene->document, scene->shown));
}

void app_arrange(struct app *app)
{
    struct scene *scene = &app->scene;

    lay_out(app);
    if (!scene->document)
        return;
    plan_rows(app);
    scene->scroll_px =
        CLAMP(scene->scroll_px, 0, MAX(rows_height(scene->rows) - scene->layout.lanes.height, 0));
    scene->panel_scroll_px =
        CLAMP(scene->panel_scroll_px, 0,
              MAX(app->painted.panel_height_px - scene->layout.panel.height, 0));
}
