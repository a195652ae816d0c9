/* Decides what the next frame shows. */
#include "app/app.h"
#include "view/details.h"
#include "view/page_sheets.h"

enum { ROWS_AHEAD = 3 }; /* drawn before they are scrolled into sight */

static void order_images(struct app *app)
{
    struct scene *scene = &app->scene;
    const size_t top = rows_find(scene->rows, scene->scroll_px);
    const size_t bottom = rows_find(scene->rows, scene->scroll_px + scene->layout.lanes.height);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct ordered_row));

    scene->first_delivered = top - MIN(top, ROWS_AHEAD);
    for (size_t i = scene->first_delivered; i < MIN(bottom + ROWS_AHEAD, scene->rows->len); i++) {
        const struct row *row = rows_at(scene->rows, i);

        if (row_has_image(row) && (scene->interactive || scene->totals))
            g_array_append_vals(rows, &(struct ordered_row){row->content, row->shape}, 1);
    }
    render_pool_order(app->render_pool, &(struct order){
                                            .rule = scene_color_rule(scene),
                                            .visible = scene_grid(scene),
                                            .whole = scene_whole_grid(scene),
                                            .rows = (const struct ordered_row *)rows->data,
                                            .row_count = rows->len,
                                            .stand_ins = scene->interactive,
                                        });
}

static GArray *panel_sheet(const struct app *app)
{
    const struct scene *scene = &app->scene;
    const struct color_rule rule = scene_color_rule(scene);

    if (scene->panel == PANEL_FINDINGS)
        return app->findings ? sheet_of_findings(app->findings, rule.palette, app->finding)
                             : sheet_new();
    if (app->shows_measurement)
        return sheet_of_range(scene->measured, app->measurement, rule.palette);
    if (scene->selection.lane)
        return details_of_span(scene->document, &rule, &scene->selection, scene->links);
    if (scene->worst.lane) {
        struct pick instance = scene->worst;

        instance.span.site = instance.is_serial ? 0 : scene->chosen_site;
        return details_of_span(scene->document, &rule, &instance, NULL);
    }
    return details_of_trace(scene->document);
}

static void update_progress(struct app *app)
{
    static const char *const doing[JOB_COUNT] = {
        [JOB_OPEN] = "Reading the trace", [JOB_FINDINGS] = "Analysing",
        [JOB_MEASURE] = "Measuring",      [JOB_STUDY] = "Filling the pane",
        [JOB_CONTRAST] = "Comparing",     [JOB_PATH] = "Following the critical path"};
    struct scene *scene = &app->scene;

    scene->busy_with = NULL;
    if (scene->document && !scene->totals) {
        scene->busy_with = "Indexing";
        scene->progress = render_pool_progress(app->render_pool);
    }
    for (int i = 0; i < JOB_COUNT && !scene->busy_with; i++) {
        if (app->jobs[i].thread) {
            scene->busy_with = doing[i];
            scene->progress = g_atomic_int_get(&app->jobs[i].percent) / 100.0;
        }
    }
}

void app_update(struct app *app, int64_t patience_us)
{
    struct scene *scene = &app->scene;

    app_receive(app);
    app_arrange(app);
    if (scene->document) {
        if (scene->panel == PANEL_FINDINGS)
            app_want_findings(app);
        app_want_path(app);
        order_images(app);
        render_pool_collect(app->render_pool, scene->totals ? patience_us : 0, &scene->delivery);
        app_update_pane(app);
        if (app->sheet_is_stale && scene->panel != PANEL_NONE) {
            g_clear_pointer(&scene->sheet, g_array_unref);
            scene->sheet = panel_sheet(app);
            app->sheet_is_stale = false;
        }
        if (app->tooltip_is_stale) {
            g_clear_pointer(&scene->tooltip, g_array_unref);
            scene->tooltip = app_tooltip(app);
            app->tooltip_is_stale = false;
        }
    }
    scene->hovered = layout_control_at(&scene->layout, scene->pointer_x, scene->pointer_y);
    update_progress(app);
}
