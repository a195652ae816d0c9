/* What keys and clicks do while a trace to open is being chosen. */
#include "app/app.h"

void app_choose_file(struct app *app, bool adds)
{
    g_clear_pointer(&app->scene.chooser, chooser_free);
    app->scene.chooser = chooser_new(app->paths ? app->paths[0] : NULL, adds);
}

static void open_typed_path(struct app *app)
{
    const struct scene *scene = &app->scene;
    g_autofree char *path = chooser_path(scene->chooser);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();

    if (scene->chooser->adds && scene->document) {
        for (char **open = app->paths; *open; open++)
            g_ptr_array_add(paths, *open);
        if (paths->len == 0) /* the newest run is open, which nobody named */
            g_ptr_array_add(paths,
                            (char *)run_process(trace_newest_run(scene->document->trace), 0)->path);
    }
    g_ptr_array_add(paths, *path ? path : (char *)".");
    g_ptr_array_add(paths, NULL);
    app_open(app, (char **)paths->pdata);
    g_clear_pointer(&app->scene.chooser, chooser_free);
}

/* A marked directory is entered. Taking it again, with nothing marked, opens all that it holds. */
static void take(struct app *app)
{
    struct chooser *chooser = app->scene.chooser;
    const bool is_marked = chooser->marked >= 0;

    if (is_marked)
        chooser_complete(chooser);
    if (!is_marked || !g_str_has_suffix(chooser->path->str, "/"))
        open_typed_path(app);
}

void app_chooser_key(struct app *app, const char *key, bool typed)
{
    struct chooser *chooser = app->scene.chooser;

    if (edit_line(chooser->path, key, typed))
        chooser_list(chooser);
    else if (strcmp(key, "Up") == 0 || strcmp(key, "Down") == 0)
        chooser_mark(chooser, chooser->marked + (*key == 'U' ? -1 : 1));
    else if (strcmp(key, "Tab") == 0)
        chooser_complete(chooser);
    else if (strcmp(key, "Return") == 0)
        take(app);
    else if (strcmp(key, "Escape") == 0)
        g_clear_pointer(&app->scene.chooser, chooser_free);
}

void app_chooser_press(struct app *app)
{
    struct scene *scene = &app->scene;
    const struct chooser_layout layout = chooser_layout(scene->chooser, &scene->layout);

    for (int i = 0; i < layout.names; i++) {
        if (rect_contains(chooser_line(&layout, 1 + i), scene->pointer_x, scene->pointer_y)) {
            chooser_mark(scene->chooser, layout.first_name + i);
            take(app);
            return;
        }
    }
    if (!rect_contains(layout.card, scene->pointer_x, scene->pointer_y))
        g_clear_pointer(&scene->chooser, chooser_free);
}
