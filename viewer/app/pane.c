/* Keeps the lower pane in step with the view, and acts on clicks in it. */
#include "app/app.h"
#include "present/report/hot_lines.h"
#include "present/words.h"

struct study_request {
    const struct index *index;
    struct scope scope;
};

static void *make_study(struct background_job *job)
{
    const struct study_request *request = job->request;

    yield_to_the_window();
    return study_new(request->index, request->scope,
                     (struct report_options){.cancel = &job->cancelled,
                                             .progress = background_job_report_progress,
                                             .context = job});
}

static bool scopes_equal(struct scope a, struct scope b)
{
    return a.run == b.run && interval_equal(a.range, b.range);
}

static struct scope current_scope(const struct app *app)
{
    const struct scene *scene = &app->scene;

    if (interval_ns(scene->measured) > 0)
        return (struct scope){app->measured_run, scene->measured};
    /* A click on a row clears the selection, whose run the table was of. */
    if (scene->pane.study && scene->chosen_site != NO_SITE && !scene_chosen(scene)->lane &&
        scene->shown[scene->pane.study->scope.run])
        return (struct scope){scene->pane.study->scope.run, scene->axis.range};
    return (struct scope){app_current_run(app), scene->axis.range};
}

/* The contents, and what was painted of them, point into the study. */
static void replace_study(struct app *app, struct study *study)
{
    struct pane *pane = &app->scene.pane;

    pane_contents_clear(&pane->contents);
    g_array_set_size(app->painted.pane_spots, 0);
    g_clear_pointer(&pane->study, study_free);
    pane->study = study;
    pane->zoomed = NULL;
    app->pane_is_stale = true;
    app->reveals_marked_row |= !pane->file || app->scene.preferences.pane != PANE_SOURCE;
}

/* One that the view has left is told to stop, but no frame waits for that. */
static void want_study(struct app *app)
{
    struct scene *scene = &app->scene;
    struct background_job *job = &app->jobs[JOB_STUDY];
    const struct scope scope = current_scope(app);
    const bool is_known = scene->pane.study && scopes_equal(scene->pane.study->scope, scope);
    const bool is_too_large =
        !is_known && scene->interactive && !scopes_equal(scope, app->insisted_scope) &&
        index_records_in(scene->document->index, scope.range) > MOST_RECORDS_READ_AGAIN;

    app->pane_is_stale |= is_too_large != scene->pane.is_too_large;
    scene->pane.is_too_large = is_too_large;
    if (job->thread && !scopes_equal(scope, app->wanted_scope))
        g_atomic_int_set(&job->cancelled, true);
    if (job->thread || is_known || is_too_large || !scene->delivery.exact ||
        app->drag.kind != DRAG_NONE)
        return;
    struct study_request *request = g_new(struct study_request, 1);

    *request = (struct study_request){scene->document->index, scope};
    app->wanted_scope = scope;
    background_job_start(job, make_study, request, (GDestroyNotify)study_free, app->wake);
}

struct contrast_request {
    char *const *paths; /* two; or NULL, for the runs */
    struct run *runs[2];
};

static void *make_contrast(struct background_job *job)
{
    const struct contrast_request *request = job->request;

    yield_to_the_window();
    return request->paths ? contrast_of_paths(request->paths[0], request->paths[1])
                          : contrast_of_runs(request->runs[0], request->runs[1]);
}

/* Of the two paths that were opened; else of the oldest and the newest run that are shown. */
static void want_contrast(struct app *app)
{
    const struct scene *scene = &app->scene;
    const struct trace *trace = scene->document->trace;
    const bool has_sides = g_strv_length(app->paths) == 2;
    unsigned runs[2] = {0, trace->runs->len - 1};

    while (!has_sides && runs[0] + 1 < runs[1] && !scene->shown[runs[0]])
        runs[0]++;
    while (!has_sides && runs[0] + 1 < runs[1] && !scene->shown[runs[1]])
        runs[1]--;
    if (app->jobs[JOB_CONTRAST].thread || (!has_sides && runs[0] == runs[1]) ||
        (scene->pane.contrast && memcmp(runs, app->contrasted_runs, sizeof runs) == 0))
        return;
    struct contrast_request *request = g_new(struct contrast_request, 1);

    *request = (struct contrast_request){has_sides ? app->paths : NULL,
                                         {trace_run(trace, runs[0]), trace_run(trace, runs[1])}};
    memcpy(app->contrasted_runs, runs, sizeof runs);
    background_job_start(&app->jobs[JOB_CONTRAST], make_contrast, request,
                         (GDestroyNotify)contrast_free, app->wake);
}

static void receive(struct app *app)
{
    void *result = NULL;

    if (background_job_take(&app->jobs[JOB_STUDY], &result)) {
        if (app->jobs[JOB_STUDY].cancelled)
            study_free(result);
        else
            replace_study(app, result);
    }
    if (background_job_take(&app->jobs[JOB_CONTRAST], &result)) {
        g_clear_pointer(&app->scene.pane.contrast, contrast_free);
        app->scene.pane.contrast = result;
        app->pane_is_stale = true;
    }
}

static void reveal_marked_row(struct pane *pane, const struct pane_layout *layout, int pitch)
{
    const struct pane_table *table = pane->contents.table;

    for (guint i = 0; i < table->rows->len; i++) {
        const int y = (int)i * pitch;

        if (pane_table_row_at(table, i)->is_marked &&
            (y < pane->scroll_px || y + pitch > pane->scroll_px + layout->body.height))
            pane->scroll_px = y - layout->body.height / 3 / pitch * pitch;
    }
}

void app_update_pane(struct app *app)
{
    struct scene *scene = &app->scene;
    struct pane *pane = &scene->pane;

    receive(app);
    if (scene->totals && scene->layout.pane.height > 0) {
        if (pane_tab_follows_range(scene->preferences.pane))
            want_study(app);
        else if (scene->preferences.pane == PANE_DIFF)
            want_contrast(app);
    }
    if (app->pane_is_stale) {
        pane_fill(scene);
        app_arrange(app);
        app->pane_is_stale = false;
    }
    const struct pane_layout layout = pane_layout(&pane->contents, &scene->layout);

    if (app->reveals_marked_row && pane->contents.table) {
        reveal_marked_row(pane, &layout, layout_px(&scene->layout, TABLE_ROW_PX));
        app->reveals_marked_row = false;
    }
    pane->scroll_px = CLAMP(pane->scroll_px, 0, MAX(layout.content_px - layout.body.height, 0));
    pane->sideways_px =
        CLAMP(pane->sideways_px, 0, MAX(layout.content_width_px - layout.body.width, 0));
}

void app_drop_pane(struct app *app)
{
    replace_study(app, NULL);
    g_clear_pointer(&app->scene.pane.contrast, contrast_free);
    app->scene.pane.file = NULL;
    app->scene.pane.is_too_large = false;
    app->insisted_scope = (struct scope){0};
}

void app_show_tab(struct app *app, enum pane_tab tab)
{
    struct scene *scene = &app->scene;

    scene->preferences.pane = tab;
    scene->pane.scroll_px = scene->pane.sideways_px = 0;
    g_array_set_size(app->painted.pane_spots, 0);
    app->pane_is_stale = app->reveals_marked_row = true;
}

void app_show_source(struct app *app, const char *file, unsigned line)
{
    app->scene.pane.file = file;
    app->scene.pane.line = line;
    app_show_tab(app, PANE_SOURCE);
}

static void go_to(struct app *app, struct whereabouts where)
{
    struct pick pick;

    if (!pick_at(where, &pick))
        return;
    app_select(app, &pick);
    app_reveal_lane(app, &pick);
    axis_fit(&app->scene.axis, (struct interval){pick.span.start, pick.span.end});
}

void app_go_to_longest(struct app *app)
{
    const struct scene *scene = &app->scene;
    const struct site_time *time = scene->pane.study ? pane_site_time(scene) : NULL;

    if (time && time->all.count > 0 && scopes_equal(scene->pane.study->scope, current_scope(app)))
        go_to(app, (struct whereabouts){time->all.longest.lane, time->all.longest.range.start_ns,
                                        time->kind, time->all.longest.site});
    else
        scene_say(&app->scene, "Choose a site in the table first.");
}

static const struct pane_target *target_at_pointer(const struct app *app)
{
    for (guint i = 0; i < app->painted.pane_spots->len; i++) {
        const struct pane_spot *spot = &g_array_index(app->painted.pane_spots, struct pane_spot, i);

        if (rect_contains(spot->rect, app->scene.pointer_x, app->scene.pointer_y))
            return &spot->target;
    }
    return NULL;
}

static void press_flame(struct app *app, const struct flame *flame)
{
    const struct site *site = flame->line.site;

    if (flame->kind >= FLAME_LINE && site->file)
        app_show_source(app, site->file, site->line);
    else
        app->scene.pane.zoomed = flame;
}

void app_press_pane(struct app *app, int clicks)
{
    struct scene *scene = &app->scene;
    const struct pane_target *found = target_at_pointer(app);
    const struct pane_target target = found ? *found : (struct pane_target){0};
    struct pane_table_order *order = &scene->pane.orders[scene->preferences.pane];

    app->pane_is_stale = true;
    if (target.type == TARGET_COLUMN) {
        *order = (struct pane_table_order){target.column,
                                           order->column == target.column && !order->is_reversed};
        scene->pane.scroll_px = 0;
    } else if (target.type == TARGET_SITE) {
        app_select(app, NULL);
        matches_set(&app->matches, NULL);
        app_choose_site(app, target.where.site, target.where.kind);
        if (clicks == 2 && scene->preferences.pane == PANE_SITES)
            app_go_to_longest(app);
    } else if (target.type == TARGET_LINE) {
        app_show_source(app, target.file, target.line);
    } else if (target.type == TARGET_BUCKET) {
        go_to(app, target.where);
    } else if (target.type == TARGET_FLAME) {
        press_flame(app, target.flame);
    } else if (scene->pane.is_too_large) {
        app->insisted_scope = current_scope(app);
    }
}

static void describe_flame(GArray *sheet, const struct flame *flame, const struct flame *root)
{
    g_autofree char *label = flame_label(flame);
    const struct hot_line *line = &flame->line;

    sheet_add(sheet, ENTRY_TITLE, NULL, "%s", label);
    sheet_add(sheet, ENTRY_FIELD, "Time", "%s, %s", DURATION(line->time_ns),
              PERCENT((double)line->time_ns / (double)root->line.time_ns));
    sheet_add(sheet, ENTRY_FIELD, "Samples", "%s", COUNT(line->samples));
    if (line->asleep_ns > 0)
        sheet_add_duration(sheet, "Asleep", line->asleep_ns);
    if (line->kernel_ns > 0)
        sheet_add_duration(sheet, "Kernel", line->kernel_ns);
}

GArray *app_pane_tooltip(const struct app *app)
{
    const struct scene *scene = &app->scene;
    const struct pane_contents *contents = &scene->pane.contents;
    const struct pane_target *target = target_at_pointer(app);
    g_autoptr(GArray) sheet = sheet_new();

    if (target && target->type == TARGET_FLAME) {
        describe_flame(sheet, target->flame, scene->pane.study->flame);
    } else if (target && target->type == TARGET_BUCKET) {
        sheet_add(sheet, ENTRY_TEXT, NULL, "%s from %s to %s", COUNT(target->count),
                  DURATION(target->least_ns), DURATION(target->most_ns));
        sheet_add(sheet, ENTRY_REMARK, NULL, "Click to go to the longest of them.");
    } else if (contents->table && contents->note &&
               rect_contains(pane_layout(contents, &scene->layout).note, scene->pointer_x,
                             scene->pointer_y)) {
        sheet_add(sheet, ENTRY_TEXT, NULL, "%s", contents->note); /* which may be cut short */
    }
    return sheet->len > 0 ? g_steal_pointer(&sheet) : NULL;
}
