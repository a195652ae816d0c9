/*
 * What is under the pointer. A column may stand for thousands of spans, so this goes by the ink
 * there: pointing at a sliver of red gives a barrier.
 */
#include "app/app.h"
#include "index/dropped.h"
#include "present/words.h"
#include "view/details.h"
#include "view/endings.h"
#include "view/headings.h"

enum { LINE_REACH_PX = 2, ANY_TRACK = -1, ANY_INK = -1 };

struct target {
    struct color_rule rule;
    const struct row_content *row;
    int track;
    int ink;
};

static bool has_line(const struct situation *situation, const void *context)
{
    const struct target *target = context;

    return color_rule_inks(&target->rule, target->row, situation).line == target->ink;
}

/* The track in which a situation has the target's ink; -1 if none. */
static int inked_track(const struct situation *situation, const struct target *target)
{
    const struct inks inks = color_rule_inks(&target->rule, target->row, situation);

    for (int track = 0; track <= target->row->bands; track++)
        if ((target->track == ANY_TRACK || track == target->track) &&
            inks.track[track] != INK_BLANK &&
            (target->ink == ANY_INK || inks.track[track] == target->ink))
            return track;
    return -1;
}

static bool has_ink(const struct situation *situation, const void *target)
{
    return inked_track(situation, target) >= 0;
}

/* ANY_INK for a mix of several. */
static int ink_at(const struct image *image, int x, int y, int from, int to)
{
    for (int ink = from; ink < to; ink++)
        if (image->pixels[(size_t)y * image->grid.width + x] == image->colors[ink])
            return ink;
    return ANY_INK;
}

static struct interval columns_range(struct grid grid, int from, int to)
{
    return (struct interval){(int64_t)floor(grid_time(grid, from)),
                             (int64_t)ceil(grid_time(grid, to))};
}

/* Its own column first, since the index may have put it one to the side. */
static bool hunt_near(const struct target *target, struct grid grid, int x, const struct hunt *hunt,
                      struct sighting *found)
{
    return hunt_lane(target->row->lane, columns_range(grid, x, x + 1), hunt, found) ||
           (target->ink != ANY_INK &&
            hunt_lane(target->row->lane, columns_range(grid, x - 2, x + 2), hunt, found)) ||
           (target->ink != ANY_INK && !hunt->beginnings &&
            hunt_lane(target->row->lane, columns_range(grid, x - SMOOTHING_PX, x + SMOOTHING_PX),
                      hunt, found));
}

static bool pick_line(struct target target, const struct image *image, int x, int y, int reach,
                      struct pick *pick)
{
    const struct hunt hunt = {has_line, &target, .beginnings = true};
    struct sighting found;

    for (int n = 0; n <= 2 * reach; n++) {
        const int near = x + (n % 2 ? -(n + 1) / 2 : n / 2);

        if (near < 0 || near >= image->grid.width)
            continue;
        target.ink = ink_at(image, near, y, INK_LOOP, INK_COUNT);
        if (target.ink != ANY_INK && hunt_near(&target, image->grid, near, &hunt, &found))
            return pick_at((struct whereabouts){found.lane, found.time_ns, found.situation.kind,
                                                found.situation.site},
                           pick);
    }
    return false;
}

static bool pick_stretch(const struct target *target, struct grid grid, int x, struct pick *pick)
{
    struct sighting found;

    if (!hunt_near(target, grid, x, &(struct hunt){has_ink, target}, &found))
        return false;
    const int track = inked_track(&found.situation, target);
    struct whereabouts where = {found.lane, found.time_ns, KIND_NONE, NO_SITE};

    if (track != BAR_TRACK) {
        where.kind = KIND_USER;
        where.site =
            color_rule_band_site(&target->rule, target->row, &found.situation, track - 1)->index;
    } else if (found.situation.kind == KIND_FORK) {
        where.kind = KIND_FORK;
    }
    return pick_at(where, pick) || pick_serial(found.lane, found.time_ns, pick);
}

/* Whether the pointer's column is mostly dropped, and if so in which stretch. */
static bool find_dropped(const struct scene *scene, const struct row *row, size_t *index)
{
    const int x = scene->pointer_x - scene_row_rect(scene, row).x;
    const struct interval column = columns_range(scene_grid(scene), x, x + 1);
    const struct process *process = row->content.lane->lane->process;

    *index = dropped_first_after(process, column.start_ns);
    return 2 * process_dropped_ns(process, column) > interval_ns(column);
}

static GArray *describe_dropped(const struct lane_index *lane, size_t index)
{
    static const char *const labels[ACTIVITY_SAME] = {
        [ACTIVITY_IDLE] = "Idle",
        [ACTIVITY_WORK] = "Work",
        [ACTIVITY_RUNTIME] = "Fork and join",
        [ACTIVITY_FLUSH] = "Tracer",
        [ACTIVITY_MUTEX] = "Lock wait",
        [ACTIVITY_BARRIER] = "Barrier",
        [ACTIVITY_TASKWAIT] = "Waiting for tasks",
        [ACTIVITY_MPI] = "MPI",
    };
    const struct coarse_totals *totals = lane_dropped_totals(lane, index);
    GArray *sheet = sheet_new();

    sheet_add(sheet, ENTRY_TITLE, NULL, "Dropped stretch");
    sheet_add_duration(sheet, "Length", interval_ns(process_dropped(lane->lane->process, index)));
    for (int activity = 0; totals && activity < ACTIVITY_SAME; activity++)
        if (labels[activity] && coarse_time_ns(totals, activity) >= 1)
            sheet_add_duration(sheet, labels[activity], (int64_t)coarse_time_ns(totals, activity));
    sheet_add(sheet, ENTRY_REMARK, NULL, "E goes to the nearest kept stretch.");
    return sheet;
}

bool app_pick_at_pointer(const struct app *app, struct pick *pick)
{
    const struct scene *scene = &app->scene;
    const struct row *row = scene_row_at(scene, scene->pointer_y);

    if (!row || row->type != ROW_LANE ||
        !rect_contains(scene_row_rect(scene, row), scene->pointer_x, scene->pointer_y) ||
        find_dropped(scene, row, &(size_t){0}))
        return false;
    const struct rect rect = scene_row_rect(scene, row);
    const struct image *image = scene_images(scene, row).best;
    const int x = scene->pointer_x - rect.x;
    const int y = scene->pointer_y - rect.y;
    const int band = y / row->shape.band_px;
    struct target target = {scene_color_rule(scene), &row->content,
                            band < row->content.bands ? 1 + band : BAR_TRACK, ANY_INK};

    if (image && grid_equal(image->grid, scene_grid(scene)) && image->height == rect.height) {
        struct target inked = target;

        if (pick_line(target, image, x, y, layout_px(&scene->layout, LINE_REACH_PX), pick))
            return true;
        inked.ink = ink_at(image, x, y, FIRST_VISIBLE_INK, INK_KERNEL);
        if (y >= rect.height - row->shape.strip_px)
            inked.track = ANY_TRACK;
        if (inked.ink != ANY_INK && pick_stretch(&inked, image->grid, x, pick))
            return true;
    }
    return pick_stretch(&target, scene_grid(scene), x, pick);
}

static GArray *describe_lane(const struct scene *scene, const struct lane_index *lane)
{
    g_autofree char *label = lane_title(lane->lane);
    g_autofree char *ending = ending_text(scene->document, lane);
    GArray *sheet = sheet_new();

    sheet_add(sheet, ENTRY_TITLE, NULL, "%s", label);
    if (lane->lane->process->host && *lane->lane->process->host)
        sheet_add(sheet, ENTRY_FIELD, "Host", "%s", lane->lane->process->host);
    if (lane->lane->tid > 0)
        sheet_add(sheet, ENTRY_FIELD, "Thread id", "%d", lane->lane->tid);
    if (scene->totals)
        sheet_add_duration(sheet, "Work", (int64_t)scene->totals->lanes[lane->id].work_ns);
    if (scene->totals && lane_cpu_share(scene->totals, lane) >= 0)
        sheet_add(sheet, ENTRY_FIELD, "CPU share", "%s of what it asked for",
                  PERCENT(lane_cpu_share(scene->totals, lane)));
    if (ending)
        sheet_add(sheet, ENTRY_FIELD, "At the end", "%s", ending);
    return sheet;
}

static GArray *describe_summary(const struct scene *scene, const struct row *row)
{
    g_autoptr(GString) about = g_string_new(NULL);
    g_autofree char *title = describe_heading(scene, row, about);
    GArray *sheet = sheet_new();

    sheet_add(sheet, ENTRY_TITLE, NULL, "%s", title);
    sheet_add(sheet, ENTRY_TEXT, NULL, "%s", about->str);
    sheet_add(sheet, ENTRY_REMARK, NULL, "The mean of its lanes. Click to unfold them.");
    return sheet;
}

GArray *app_tooltip(const struct app *app)
{
    const struct scene *scene = &app->scene;
    const struct row *row = scene_row_at(scene, scene->pointer_y);
    const struct color_rule rule = scene_color_rule(scene);
    struct pick pick;

    if (app->drag.kind != DRAG_NONE || scene->menu || scene->help || scene->chooser)
        return NULL;
    if (!row || !row_has_image(row))
        return app_pane_tooltip(app);
    if (row->type != ROW_LANE)
        return scene->pointer_x < rect_right(scene->layout.lanes) ? describe_summary(scene, row)
                                                                  : NULL;

    if (rect_contains(scene->layout.names, scene->pointer_x, scene->pointer_y))
        return describe_lane(scene, row->content.lane);
    size_t dropped = 0;

    if (rect_contains(scene->layout.lanes, scene->pointer_x, scene->pointer_y) &&
        find_dropped(scene, row, &dropped))
        return describe_dropped(row->content.lane, dropped);
    return app_pick_at_pointer(app, &pick) ? details_brief(scene->document, &rule, &pick) : NULL;
}
