/* The findings and the measured range, both of which the report works out in the background. */
#include "app/app.h"

struct report_request {
    const struct run *run;
    struct interval range;
    bool top_sites;
};

struct answer {
    struct report *report;
    GError *error;
};

static void answer_free(void *data)
{
    struct answer *answer = data;

    g_clear_pointer(&answer->report, report_free);
    g_clear_error(&answer->error);
    g_free(answer);
}

static void *analyse(struct background_job *job)
{
    const struct report_request *request = job->request;
    const struct report_options options = {request->range.start_ns,
                                           request->range.end_ns,
                                           &job->cancelled,
                                           background_job_report_progress,
                                           job,
                                           request->top_sites};
    struct answer *answer = g_new0(struct answer, 1);

    answer->report = report_new(request->run, &options, &answer->error);
    return answer;
}

static void start_report(struct app *app, enum job_name name, unsigned run, struct interval range)
{
    struct report_request *request = g_new(struct report_request, 1);

    *request = (struct report_request){trace_run(app->scene.document->trace, run), range,
                                       name == JOB_FINDINGS};
    background_job_start(&app->jobs[name], analyse, request, answer_free, app->wake);
}

unsigned app_current_run(const struct app *app)
{
    const struct scene *scene = &app->scene;
    unsigned run = scene->document->trace->runs->len - 1;

    if (scene_chosen(scene)->lane)
        return scene_chosen(scene)->lane->run;
    while (run > 0 && !scene->shown[run])
        run--;
    return run;
}

void app_want_findings(struct app *app)
{
    const unsigned run = app_current_run(app);

    if (app->jobs[JOB_FINDINGS].thread ||
        (app->findings && app->findings->run == trace_run(app->scene.document->trace, run)))
        return;
    g_clear_pointer(&app->findings, report_free);
    app->sheet_is_stale = true;
    start_report(app, JOB_FINDINGS, run, (struct interval){0, INT64_MAX});
}

/* The spans around its middle, or else `site`, tell which row of the Site View shows it. */
static struct pick pick_of_stretch(const struct lane_index *lane, struct interval range,
                                   uint32_t site)
{
    const int64_t middle_ns = range.start_ns + interval_ns(range) / 2;
    struct pick pick;

    if (pick_at((struct whereabouts){lane, middle_ns, KIND_NONE, NO_SITE}, &pick))
        site = pick.span.site;
    else if (!pick_serial(lane, middle_ns, &pick))
        pick.cpu = -1;
    pick.lane = lane;
    pick.span = (struct span){range.start_ns, range.end_ns, .site = site};
    return pick;
}

void app_show_finding(struct app *app, unsigned number)
{
    struct scene *scene = &app->scene;
    const struct finding *finding = report_finding(app->findings, number - 1);
    const struct lane_index *lane = index_lane(scene->document->index, finding->worst.lane);
    const struct interval range = {finding->worst.start_ns, finding->worst.end_ns};
    struct pick pick;

    if (pick_at((struct whereabouts){lane, range.start_ns, KIND_NONE, NO_SITE}, &pick) &&
        kind_has(pick.span.kind, TRAIT_MUTEX) && pick.span.start == range.start_ns) {
        app_select(app, &pick); /* which brings the arrow from a wait to its holder */
    } else {
        app_select(app, NULL);
        pick = scene->worst = pick_of_stretch(lane, range, finding->site->index);
    }
    app_choose_site(app, finding->site->index,
                    finding->profile ? finding->profile->kind : KIND_NONE);
    matches_set(&app->matches, NULL);
    app->finding = number;
    app->finding_is_new = true;
    app_reveal_lane(app, &pick);
    /* What makes an instance bad mostly shows on the other lanes, just around it. */
    axis_fit(&scene->axis, (struct interval){range.start_ns - interval_ns(range) / 4,
                                             range.end_ns + interval_ns(range) / 4});
}

void app_measure(struct app *app, unsigned run, struct interval range)
{
    app_select(app, NULL);
    g_clear_pointer(&app->measurement, report_free);
    app->scene.measured = range;
    app->measured_run = run;
    app->scene.panel = PANEL_DETAILS;
    app->shows_measurement = true;
    start_report(app, JOB_MEASURE, run, range);
}

static void receive(struct app *app, enum job_name name, struct report **report)
{
    void *result = NULL;

    if (!background_job_take(&app->jobs[name], &result))
        return;
    struct answer *answer = result;
    *report = g_steal_pointer(&answer->report);
    if (!*report) {
        scene_say(&app->scene, "%s", answer->error->message);
        app->scene.panel = PANEL_NONE;
        if (app->start.finding > 0 && !app->failure)
            app->failure = g_steal_pointer(&answer->error);
    }
    answer_free(answer);
    app->sheet_is_stale = true;
}

void app_receive_reports(struct app *app)
{
    receive(app, JOB_MEASURE, &app->measurement);
    receive(app, JOB_FINDINGS, &app->findings);
    if (!app->findings || !app->scene.totals || app->start.finding == 0)
        return;
    const guint count = app->findings->findings->len;

    if (app->start.finding <= count)
        app_show_finding(app, app->start.finding);
    else
        g_set_error(&app->failure, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "there is no finding %u: the report has %u", app->start.finding, count);
    app->start.finding = 0;
}

void app_drop_reports(struct app *app)
{
    g_clear_pointer(&app->findings, report_free);
    g_clear_pointer(&app->measurement, report_free);
    app->scene.measured = (struct interval){0};
}
