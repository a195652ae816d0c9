/* The selected span, and what follows from it: links, the focus on its site, and searching. */
#include "app/app.h"
#include "index/links.h"
#include "present/words.h"

enum { LEAST_VISITED_PX = 6, VISITED_SHARE_OF_VIEW = 16 };

struct links_request {
    const struct index *index;
    struct pick pick;
};

static void *find_links(struct background_job *job)
{
    const struct links_request *request = job->request;

    return links_find(request->index, &request->pick, &job->cancelled);
}

void app_choose_site(struct app *app, uint32_t site, enum kind kind)
{
    struct scene *scene = &app->scene;

    scene->chosen_site = site;
    scene->pane.chosen_kind = kind;
    app->pane_is_stale = true;
    if (site == NO_SITE)
        return;
    scene->pane.file = trace_site(scene->document->trace, site)->file;
    scene->pane.line = trace_site(scene->document->trace, site)->line;
    app->reveals_marked_row = true;
}

void app_select(struct app *app, const struct pick *pick)
{
    struct scene *scene = &app->scene;

    background_job_cancel(&app->jobs[JOB_LINKS]);
    g_clear_pointer(&scene->links, g_array_unref);
    scene->selection = pick ? *pick : (struct pick){0};
    scene->worst.lane = NULL;
    app_choose_site(app, pick && !pick->is_serial ? pick->span.site : NO_SITE,
                    pick ? pick->span.kind : KIND_NONE);
    app->finding = 0;
    app->shows_measurement = false;
    app->sheet_is_stale = true;
    if (scene->panel == PANEL_DETAILS)
        scene->panel_scroll_px = 0;
    if (pick) {
        struct links_request *request = g_new(struct links_request, 1);

        *request = (struct links_request){scene->document->index, *pick};
        background_job_start(&app->jobs[JOB_LINKS], find_links, request,
                             (GDestroyNotify)g_array_unref, app->wake);
    }
}

void app_reveal_lane(struct app *app, const struct pick *pick)
{
    struct scene *scene = &app->scene;

    app_arrange(app);
    for (const struct row *fold; (fold = rows_find_fold(scene->rows, pick)); app_arrange(app))
        app_toggle_group(app, fold->group);

    const struct row *row = scene_row_of(scene, pick);
    const int height = scene->layout.lanes.height;
    if (row && (row->y < scene->scroll_px || row->y + row->height > scene->scroll_px + height))
        scene->scroll_px = row->y - (height - row->height) / 2;
}

/* Moves as little as it can: zooms only to a span that would be too thin to see. */
static void reveal_span(struct scene *scene, const struct span *span)
{
    const struct interval range = scene->axis.range;
    const int64_t duration_ns = span->end - span->start;
    const bool thin =
        duration_ns > 0 && (double)duration_ns < LEAST_VISITED_PX * scene_grid(scene).step_ns;
    const int64_t length_ns = thin ? duration_ns * VISITED_SHARE_OF_VIEW : interval_ns(range);
    const int64_t start_ns = span->start - MAX(length_ns - duration_ns, length_ns / 4) / 2;

    if (thin || span->start < range.start_ns || span->start >= range.end_ns)
        axis_jump(&scene->axis, (struct interval){start_ns, start_ns + length_ns});
}

void app_visit(struct app *app, struct whereabouts where)
{
    struct pick pick;

    if (!pick_at(where, &pick))
        return;
    app_select(app, &pick);
    app_reveal_lane(app, &pick);
    reveal_span(&app->scene, &pick.span);
}

/* With the other sites of its place, as they all have one hue. */
static struct matches chosen_sites(const struct scene *scene)
{
    const struct index *index = scene->document->index;
    uint8_t *flags = g_new0(uint8_t, index->trace->sites->len);

    for (uint32_t site = 0; site < index->trace->sites->len; site++)
        flags[site] = index_place(index, site) == index_place(index, scene->chosen_site);
    return (struct matches){g_bytes_new_take(flags, index->trace->sites->len)};
}

void app_focus(struct app *app, enum focus focus)
{
    struct scene *scene = &app->scene;

    if (scene->focus != FOCUS_OFF) {
        scene->focus = scene->focus == focus ? FOCUS_OFF : focus;
    } else if (scene->chosen_site != NO_SITE) {
        matches_set(&scene->focused, NULL);
        scene->focused = chosen_sites(scene);
        scene->focus = focus;
        scene_say(&app->scene, "%s %s", focus == FOCUS_ONLY ? "Showing only" : "Highlighting",
                  document_site_label(scene->document, scene->chosen_site));
    } else {
        scene_say(&app->scene, "Click a span first.");
    }
}

/* From the selection if it is in sight, else from the edge of the view. */
static struct search_position search_start(const struct scene *scene, bool backward)
{
    const struct pick *selection = scene_chosen(scene);
    const struct interval range = scene->axis.range;

    if (selection->lane && selection->span.start >= range.start_ns &&
        selection->span.start <= range.end_ns)
        return (struct search_position){selection->span.start, selection->lane->id};
    return (struct search_position){backward ? range.end_ns : range.start_ns, -1};
}

void app_search_step(struct app *app, bool backward)
{
    struct scene *scene = &app->scene;
    const struct index *index = scene->document->index;
    struct matches matches = {0};
    struct whereabouts found;

    if (app->matches.sites)
        matches_set(&matches, &app->matches);
    else if (scene->chosen_site != NO_SITE)
        matches = chosen_sites(scene);

    if (!matches.sites) {
        scene_say(scene, "Search with / or click a span first.");
    } else if (search_step(index, &matches, scene->shown, search_start(scene, backward), backward,
                           &found)) {
        const uint64_t count = search_count(index, &matches, scene->shown);

        app_visit(app, found);
        scene_say(scene, "%s match%s%s: n for the next, N for the previous, Escape to clear",
                  COUNT(count), count == 1 ? "" : "es", scene->totals ? "" : " so far");
    } else {
        scene_say(scene, "No such span is on the timeline%s.", scene->totals ? "" : " yet");
    }
    matches_set(&matches, NULL);
}

void app_search(struct app *app, const char *text)
{
    struct scene *scene = &app->scene;

    matches_set(&app->matches, NULL);
    app->matches = search_matches(scene->document->trace, text);
    if (!app->matches.sites) {
        scene_say(scene, "No name, kind or file:line matches '%s'.", text);
        return;
    }
    matches_set(&scene->focused, &app->matches);
    scene->focus = FOCUS_HIGHLIGHT;
    app_select(app, NULL);
    app_search_step(app, false);
}
