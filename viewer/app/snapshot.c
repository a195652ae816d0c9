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

/* As tall as the lanes would be in a window, and as the panel needs. */
static void fit_height(struct app *app)
{
    const struct scene *scene = &app->scene;
    struct row_plan plan = app->planned;

    plan.squeeze = false;
    plan.available_px = layout_px(&scene->layout, ROOMY_LANES_PX);
    g_autoptr(GArray) rows = rows_new(&plan);
    int height =
        app->height - scene->layout.lanes.height + rows_height(rows) + layout_px(&scene->layout, 8);
    int least =
        scene->panel != PANEL_NONE ? app->height : layout_px(&scene->layout, LEAST_HEIGHT_PX);

    app->height = CLAMP(height, least, layout_px(&scene->layout, MOST_GROWN_HEIGHT_PX));
}

static void settle(struct app *app, bool size_given)
{
    for (bool fitted = size_given;; wait_for_news()) {
        app_update(app, 0);
        if (app->scene.census && !fitted) {
            fit_height(app);
            fitted = true;
            app_update(app, 0);
        }
        if (app->failure || app_is_settled(app))
            return;
    }
}

static bool paint_and_save(struct app *app, const struct fonts *fonts, const char *path,
                           GError **error)
{
    g_autofree uint32_t *pixels = g_new(uint32_t, (size_t)app->width * app->height);
    const struct canvas canvas = {pixels, app->width, app->scene.layout.window};

    paint_scene(&app->scene, fonts, &canvas, &app->painted);
    return canvas_save_png(&canvas, path, error);
}

bool snapshot_write(const struct launch *launch, const char *path, GError **error)
{
    const double scale = launch->scale > 0 ? launch->scale : 1;
    const double growth = launch->size_given ? 1 : scale;
    struct app *app = app_new(launch->preferences, launch->start, false, wake);
    struct fonts fonts;

    app_resize(app, (int)(app->width * growth), (int)(app->height * growth), scale);
    app_open(app, launch->paths);
    bool written = fonts_open(&fonts, scale, error);
    if (written) {
        settle(app, launch->size_given);
        written = !app->failure && paint_and_save(app, &fonts, path, error);
    }
    if (app->failure)
        g_propagate_error(error, g_steal_pointer(&app->failure));
    fonts_close(&fonts);
    FcFini();
    app_free(app);
    return written;
}
