/* What leaves the viewer: copied text, and pictures of the window. */
#include "app/app.h"
#include "view/details.h"

static char *text_to_copy(const struct app *app)
{
    const struct scene *scene = &app->scene;
    const struct color_rule rule = scene_color_rule(scene);
    g_autoptr(GArray) sheet = app_tooltip(app);

    if (!sheet && scene->pane.contents.table &&
        rect_contains(scene->layout.pane, scene->pointer_x, scene->pointer_y))
        return pane_table_text(scene->pane.contents.table);
    if (!sheet && scene->panel != PANEL_NONE)
        return sheet_text(scene->sheet);
    if (!sheet && scene->selection.lane)
        sheet = details_of_span(scene->document, &rule, &scene->selection, scene->links);
    return sheet_text(sheet);
}

void app_copy(struct app *app)
{
    g_autofree char *text = text_to_copy(app);
    unsigned lines = 0;

    for (const char *at = text; *at; at++)
        lines += *at == '\n';
    if (lines == 0) {
        scene_say(&app->scene, "Point at something to copy, or click a span.");
        return;
    }
    scene_say(&app->scene, "Copied %u line%s", lines, lines == 1 ? "" : "s");
    g_free(app->copied);
    app->copied = g_steal_pointer(&text);
}

/* The lanes that are in sight, as wide as they are, since their images are at hand. */
static bool save_figure(const struct app *app, const struct fonts *fonts, const char *path,
                        GError **error)
{
    struct scene figure = app->scene;
    g_autoptr(GArray) legend = scene_legend(&figure);
    struct layout_request request = app_layout_request(app, legend);
    const int lanes_px =
        MIN(figure.layout.lanes.height, rows_height(figure.rows) + layout_px(&figure.layout, 8));

    request.interactive = request.panel = false;
    request.is_figure = true;
    request.pane_share = 0;
    request.menu = COMMAND_NONE;
    request.width -= figure.layout.panel.width;
    request.lanes_px = MAX(lanes_px, 1);
    figure.layout = layout_new(&request);
    figure.legend = legend;
    figure.tooltip = NULL;
    figure.chooser = NULL;
    figure.menu = COMMAND_NONE;
    figure.interactive = figure.help = false;
    return scene_save(&figure, fonts, PICTURE_SVG, path, error);
}

void app_save_picture(struct app *app, const struct fonts *fonts)
{
    const enum picture_format format = app->wanted_picture;
    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;

    if (format == PICTURE_NONE || !app->scene.delivery.exact)
        return;
    for (unsigned number = 1; !path || g_file_test(path, G_FILE_TEST_EXISTS); number++) {
        g_free(path);
        path = g_strdup_printf("tlogview-%u.%s", number, format == PICTURE_PNG ? "png" : "svg");
    }
    if (format == PICTURE_PNG ? scene_save(&app->scene, fonts, format, path, &error)
                              : save_figure(app, fonts, path, &error))
        scene_say(&app->scene, "Saved %s", path);
    else
        scene_say(&app->scene, "%s", error->message);
    app->wanted_picture = PICTURE_NONE;
}
