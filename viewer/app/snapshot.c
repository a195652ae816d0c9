#include <fontconfig/fontconfig.h>

#include "app/front.h"

enum { MOST_GROWN_HEIGHT_PX = 4096, ROOMY_LANES_PX = 600 };

/* Background threads wake the one that waits for the picture. */
static GMutex lock;
static GCond woken;
static bool has_news;

static void wake(void)
{
    g_mutex_lock(&lock);
    has_news = true;
    g_cond_signal(&woken);
    g_mutex_unlock(&lock);
}

static void wait_for_news(void)
{
    g_mutex_lock(&lock);
    while (!has_news)
        g_cond_wait(&woken, &lock);
    has_news = false;
    g_mutex_unlock(&lock);
}

/* As tall as the lanes would be in a window, and as the panel and the charts need. */
static int fitting_height(const struct app *app, const struct fonts *fonts)
{
    const struct scene *scene = &app->scene;
    const struct layout *layout = &scene->layout;
    struct row_plan plan = app->planned;

    plan.squeeze = false;
    plan.available_px = layout_px(layout, ROOMY_LANES_PX);
    g_autoptr(GArray) rows = rows_new(&plan);
    int height = app->height - layout->lanes.height + rows_height(rows) + layout_px(layout, 8);

    if (scene->preferences.pane != PANE_NONE) /* which takes its share of what is added */
        height = MAX(
            (int)((height - layout->pane.height) / (1 - app_layout_request(app, NULL).pane_share)),
            layout_px(layout, preferences_default().height_px));
    if (scene->panel != PANEL_NONE) {
        const int panel_bottom = layout->panel.y + panel_height_px(scene, fonts);

        height = MAX(height, panel_bottom);
    }
    return CLAMP(height, layout_px(layout, LEAST_HEIGHT_FOR_CHARTS_PX),
                 layout_px(layout, MOST_GROWN_HEIGHT_PX));
}

/* Whether all that decides the height is known. */
static bool can_be_fitted(const struct app *app)
{
    return app->scene.totals && app->start.finding == 0;
}

static void settle(struct app *app, const struct fonts *fonts, bool size_given)
{
    for (bool fitted = size_given;; wait_for_news()) {
        app_update(app, 0);
        if (!fitted && can_be_fitted(app)) {
            app->height = fitting_height(app, fonts);
            fitted = true;
            app_update(app, 0);
        }
        if (app->failure || app_is_settled(app))
            return;
    }
}

bool snapshot_write(const struct launch *launch, enum picture_format format, const char *path,
                    GError **error)
{
    const double scale = launch->scale > 0 ? launch->scale : 1;
    struct app *app = app_new(launch->preferences, launch->start, false, wake);
    struct fonts fonts;

    app->is_figure = format == PICTURE_SVG;
    if (launch->size_given)
        app_resize(app, app->width, app->height, scale);
    else
        app_resize(app, (int)(app->width * scale), (int)(preferences_default().height_px * scale),
                   scale);
    app_open(app, launch->paths);
    bool written = fonts_open(&fonts, scale, error);
    if (written) {
        settle(app, &fonts, launch->size_given);
        written = !app->failure && scene_save(&app->scene, &fonts, format, path, error);
    }
    if (app->failure)
        g_propagate_error(error, g_steal_pointer(&app->failure));
    fonts_close(&fonts);
    FcFini();
    app_free(app);
    return written;
}
