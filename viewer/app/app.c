#include "app/app.h"

#include <stdio.h>

#include "trace/text.h"
#include "view/endings.h"

struct open_request {
    char **paths; /* which the result takes over */
    enum alignment alignment;
};

struct opened {
    struct document *document;
    char **paths;
    GError *error;
};

struct app *app_new(struct preferences preferences, struct start start, bool interactive,
                    void (*wake)(void))
{
    struct app *app = g_new0(struct app, 1);

    app->scene.preferences = preferences;
    app->scene.interactive = interactive;
    app->scene.chosen_site = NO_SITE;
    app->scene.pointer_x = app->scene.pointer_y = -1;
    app->painted.hotspots = g_array_new(FALSE, FALSE, sizeof(struct hotspot));
    app->painted.pane_spots = g_array_new(FALSE, FALSE, sizeof(struct pane_spot));
    app->toggled = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    app->legend_wanted = !interactive;
    app->scene.shows_path = start.shows_path;
    app->scene.folds_all = start.folds_all;
    app->start = start;
    app->wake = wake;
    app_resize(app, preferences.width_px, preferences.height_px, 1);
    return app;
}

static void close_document(struct app *app)
{
    struct scene *scene = &app->scene;

    for (int i = JOB_OPEN + 1; i < JOB_COUNT; i++)
        background_job_cancel(&app->jobs[i]);
    app_select(app, NULL);
    app_drop_reports(app);
    app_drop_pane(app);
    delivery_clear(&scene->delivery);
    g_clear_pointer(&app->render_pool, render_pool_free);
    matches_set(&app->matches, NULL);
    matches_set(&scene->focused, NULL);
    g_clear_pointer(&scene->path, critical_path_free);
    g_clear_pointer(&scene->rows, g_array_unref);
    g_clear_pointer(&scene->sheet, g_array_unref);
    g_clear_pointer(&scene->legend, g_array_unref);
    g_clear_pointer(&scene->tooltip, g_array_unref);
    g_clear_pointer(&scene->shown, g_free);
    g_clear_pointer(&scene->document, document_free);
    g_array_set_size(app->painted.hotspots, 0);
    g_hash_table_remove_all(app->toggled);
    scene->totals = NULL;
    scene->focus = FOCUS_OFF;
    scene->dragged = (struct interval){0};
    app->planned = (struct row_plan){0};
    app->drag.kind = DRAG_NONE;
    app->notices_said = 0;
    app->settles_holds = false;
}

void app_free(struct app *app)
{
    background_job_cancel(&app->jobs[JOB_OPEN]);
    close_document(app);
    if (app->scene.search)
        g_string_free(app->scene.search, TRUE);
    g_clear_pointer(&app->scene.chooser, chooser_free);
    g_free(app->copied);
    g_free(app->scene.message);
    g_array_unref(app->painted.hotspots);
    g_array_unref(app->painted.pane_spots);
    g_hash_table_unref(app->toggled);
    g_strfreev(app->paths);
    g_clear_error(&app->failure);
    g_free(app);
}

void app_resize(struct app *app, int width, int height, double scale)
{
    app->width = width;
    app->height = height;
    app->scale = scale;
}

static void opened_free(void *data)
{
    struct opened *opened = data;

    document_free(opened->document);
    g_strfreev(opened->paths);
    g_clear_error(&opened->error);
    g_free(opened);
}

static void *open_document(struct background_job *job)
{
    const struct open_request *request = job->request;
    struct opened *opened = g_new0(struct opened, 1);

    opened->paths = request->paths;
    opened->document = document_open(opened->paths, request->alignment, &opened->error);
    return opened;
}

void app_open(struct app *app, char **paths)
{
    struct open_request *request = g_new(struct open_request, 1);

    *request = (struct open_request){g_strdupv(paths), app->start.alignment};
    background_job_start(&app->jobs[JOB_OPEN], open_document, request, opened_free, app->wake);
}

/* A job's request when all it needs is the document, which outlives it. */
struct about_document {
    const struct document *document;
    const struct trace_totals *totals;
    struct interval view;
};

static void start_on_document(struct app *app, enum job_name name,
                              void *(*work)(struct background_job *job), GDestroyNotify free_result)
{
    struct about_document *request = g_new(struct about_document, 1);

    *request =
        (struct about_document){app->scene.document, app->scene.totals, app->scene.axis.range};
    background_job_start(&app->jobs[name], work, request, free_result, app->wake);
}

static void *find_endings(struct background_job *job)
{
    const struct about_document *request = job->request;

    return endings_find(request->document, &job->cancelled);
}

static void *find_serial_code(struct background_job *job)
{
    const struct about_document *request = job->request;

    return serial_code_new(request->document->index, &job->cancelled);
}

/* Of a long trace, the view and as much again to each side, since what follows decides the path. */
static struct interval path_range(const struct index *index, struct interval view)
{
    if (index->records <= MOST_RECORDS_READ_AGAIN)
        return (struct interval){0, INT64_MAX};
    return (struct interval){MAX(view.start_ns - interval_ns(view), 0),
                             view.end_ns + interval_ns(view)};
}

static void *find_path(struct background_job *job)
{
    const struct about_document *request = job->request;
    const struct index *index = request->document->index;

    return critical_path_new(index, path_range(index, request->view), &job->cancelled);
}

void app_want_path(struct app *app)
{
    struct scene *scene = &app->scene;
    const struct index *index = scene->document->index;
    const struct interval view = scene->axis.range;

    if (!scene->shows_path || !scene->totals || app->jobs[JOB_PATH].thread ||
        (scene->path && scene->path->range.start_ns <= view.start_ns &&
         scene->path->range.end_ns >= view.end_ns))
        return;
    g_clear_pointer(&scene->path, critical_path_free);
    if (index->records > MOST_RECORDS_READ_AGAIN && scene->interactive &&
        index_records_in(index, path_range(index, view)) > MOST_RECORDS_READ_AGAIN)
        scene_say(scene, "Zoom in to see the critical path.");
    else
        start_on_document(app, JOB_PATH, find_path, (GDestroyNotify)critical_path_free);
}

static void *settle_holds(struct background_job *job)
{
    const struct about_document *request = job->request;
    struct index *index = request->document->index;
    unsigned with_mutex = 0;

    for (size_t i = 0; i < index->lane_count; i++) {
        const struct lane *lane = index->lanes[i].lane;

        with_mutex = (lane->number == 0 ? 0 : with_mutex) + request->totals->lanes[i].has_mutex;
        if (lane->number + 1 == lane->process->lanes->len && with_mutex > 1)
            index_settle_holds(index, lane->process, &job->cancelled);
    }
    return NULL;
}

/* That takes a pass over the trace, which can wait until a hold is wide enough to see. */
static void want_settled_holds(struct app *app)
{
    const struct scene *scene = &app->scene;

    if (app->settles_holds || !scene->totals ||
        scene->totals->longest_hold_ns < scene_grid(scene).step_ns)
        return;
    app->settles_holds = true;
    start_on_document(app, JOB_HOLDS, settle_holds, NULL);
}

static void show_requested_range(struct app *app)
{
    struct axis *axis = &app->scene.axis;
    struct interval range = {MAX(app->start.range.start_ns, axis->extent.start_ns),
                             MIN(app->start.range.end_ns, axis->extent.end_ns)};

    if (range.start_ns < range.end_ns) {
        axis_show(axis, range);
    } else {
        g_autofree char *from = text_duration(axis->extent.start_ns);
        g_autofree char *to = text_duration(axis->extent.end_ns);

        g_set_error(&app->failure, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "--from and --to lie outside the timeline, which runs from %s to %s", from, to);
    }
    app->start.range = (struct interval){0, INT64_MAX};
}

static void adopt(struct app *app, struct opened *opened)
{
    struct scene *scene = &app->scene;
    const bool again = app->paths && g_strv_equal((const char *const *)app->paths,
                                                  (const char *const *)opened->paths);

    close_document(app);
    g_strfreev(app->paths);
    app->paths = g_steal_pointer(&opened->paths);
    scene->document = g_steal_pointer(&opened->document);
    scene->shown = g_new0(bool, scene->document->trace->runs->len);
    app->render_pool = render_pool_new(scene->document->index, app->wake);
    if (!again) {
        scene->axis = (struct axis){0};
        scene->scroll_px = 0;
        axis_set_extent(&scene->axis, document_extent(scene->document, NULL));
        show_requested_range(app);
    }
    if (scene->document->has_endings)
        start_on_document(app, JOB_ENDINGS, find_endings, (GDestroyNotify)g_ptr_array_unref);
    if (app->start.finding > 0)
        scene->panel = PANEL_FINDINGS;
    else if (scene->document->has_endings && scene->interactive)
        scene->panel = PANEL_DETAILS;
}

static void receive_document(struct app *app)
{
    void *result = NULL;

    if (!background_job_take(&app->jobs[JOB_OPEN], &result))
        return;
    struct opened *opened = result;
    if (opened->document)
        adopt(app, opened);
    else if (app->scene.document)
        scene_say(&app->scene, "%s", opened->error->message);
    else
        app->failure = g_steal_pointer(&opened->error);
    opened_free(opened);
}

static void receive_notices(struct app *app)
{
    struct document *document = app->scene.document;

    document_take_warnings(document);
    for (; app->notices_said < document->notices->len; app->notices_said++) {
        fprintf(stderr, "tlogview: %s\n",
                g_array_index(document->notices, struct notice, app->notices_said).text);
        app->sheet_is_stale = true;
    }
}

void app_receive(struct app *app)
{
    struct scene *scene = &app->scene;
    void *result = NULL;

    receive_document(app);
    if (!scene->document)
        return;
    if (!scene->totals && (scene->totals = render_pool_totals(app->render_pool))) {
        start_on_document(app, JOB_SERIAL_CODE, find_serial_code, (GDestroyNotify)serial_code_free);
        app->sheet_is_stale = app->pane_is_stale = true;
    }
    if (background_job_take(&app->jobs[JOB_SERIAL_CODE], &result)) {
        scene->document->serial_code = result;
        app->sheet_is_stale = true;
    }
    if (background_job_take(&app->jobs[JOB_PATH], &result))
        scene->path = result;
    if (background_job_take(&app->jobs[JOB_ENDINGS], &result)) {
        scene->document->endings = result;
        app->sheet_is_stale = true;
    }
    if (background_job_take(&app->jobs[JOB_LINKS], &result)) {
        scene->links = result;
        app->sheet_is_stale = true;
    }
    background_job_take(&app->jobs[JOB_HOLDS], &result);
    app_receive_reports(app);
    want_settled_holds(app);
    receive_notices(app);
}

bool app_is_settled(const struct app *app)
{
    for (int i = 0; i < JOB_COUNT; i++)
        if (app->jobs[i].thread)
            return false;
    return app->scene.delivery.exact;
}
