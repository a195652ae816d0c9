/* What the mouse does. */
#include "app/app.h"

enum { LEAST_DRAG_PX = 4, BAR_REACH_PX = 7, WHEEL_STEP_PX = 48 };

#define WHEEL_ZOOM 1.3
#define WHEEL_PAN 0.1
#define LEAST_PANE_SHARE 0.12

static bool is_over(const struct scene *scene, struct rect rect)
{
    return rect_contains(rect, scene->pointer_x, scene->pointer_y);
}

static bool is_over_timeline(const struct scene *scene)
{
    const struct layout *layout = &scene->layout;

    return is_over(scene, layout->lanes) || is_over(scene, layout->ruler) ||
           is_over(scene, layout->detail);
}

static void press_panel(struct app *app)
{
    for (guint i = 0; i < app->painted.hotspots->len; i++) {
        const struct hotspot *spot = &g_array_index(app->painted.hotspots, struct hotspot, i);

        if (!is_over(&app->scene, spot->rect))
            continue;
        if (spot->action.finding > 0 && app->findings)
            app_show_finding(app, spot->action.finding);
        else if (spot->action.span.lane)
            app_visit(app, spot->action.span);
        else if (spot->action.file)
            app_show_source(app, spot->action.file, spot->action.line);
        return;
    }
}

/* A press beside the thumb brings the thumb there. */
static enum drag press_scrollbar(struct scene *scene)
{
    const int content_px = rows_height(scene->rows);
    const struct rect thumb = layout_thumb(&scene->layout, content_px, scene->scroll_px);

    if (!is_over(scene, thumb))
        scene->scroll_px = layout_scroll_for_thumb(&scene->layout, content_px,
                                                   scene->pointer_y - thumb.height / 2);
    return DRAG_THUMB;
}

static void drag_pane_thumb(struct scene *scene)
{
    const struct pane_layout pane = pane_layout(&scene->pane.contents, &scene->layout);
    const struct rect thumb = scrollbar_thumb(&scene->layout, pane.scrollbar, pane.content_px, 0);

    scene->pane.scroll_px = scrollbar_scroll_for(&scene->layout, pane.scrollbar, pane.content_px,
                                                 scene->pointer_y - thumb.height / 2);
}

static enum drag press_pane(struct app *app, int clicks)
{
    struct scene *scene = &app->scene;

    if (!is_over(scene, pane_layout(&scene->pane.contents, &scene->layout).scrollbar)) {
        app_press_pane(app, clicks);
        return DRAG_NONE;
    }
    drag_pane_thumb(scene);
    return DRAG_PANE_THUMB;
}

static void drag_tabs(struct app *app)
{
    const struct layout *layout = &app->scene.layout;
    const int below_px = layout->status.y - app->scene.pointer_y - layout->tabs.height / 2;
    const double share = (double)below_px / MAX(layout->status.y - rect_bottom(layout->notices), 1);

    app->pane_share = CLAMP(share, LEAST_PANE_SHARE, 1);
}

/* The bars lie just outside the range. A press beyond them brings the range there. */
static enum drag press_overview(struct scene *scene)
{
    const struct grid whole = scene_whole_grid(scene);
    const struct interval range = scene->axis.range;
    const int reach = layout_px(&scene->layout, BAR_REACH_PX);
    const int first = scene_x(scene, whole, range.start_ns);
    const int second = scene_x(scene, whole, range.end_ns);
    const int inward = MIN(reach, (second - first) / 4);
    const int x = scene->pointer_x;

    if (x >= first - reach && x < first + inward)
        return DRAG_FIRST_BAR;
    if (x >= second - inward && x < second + reach)
        return DRAG_SECOND_BAR;
    if (x < first || x > second) {
        int64_t start_ns = scene_time(scene, whole, x) - interval_ns(range) / 2;

        axis_jump(&scene->axis, (struct interval){start_ns, start_ns + interval_ns(range)});
    }
    return DRAG_BOTH_BARS;
}

static enum drag press_main(struct app *app, bool shift, int clicks)
{
    struct scene *scene = &app->scene;
    const struct layout *layout = &scene->layout;
    const struct row *row = scene_row_at(scene, scene->pointer_y);

    /* Before the panel, which the first click may have opened under the pointer. */
    if (clicks == 2 && app->drag.selected) {
        app_command(app, COMMAND_FIT);
    } else if (is_over(scene, layout->panel)) {
        press_panel(app);
    } else if (is_over(scene, layout->tabs)) {
        return DRAG_TABS;
    } else if (is_over(scene, layout->pane)) {
        return press_pane(app, clicks);
    } else if (is_over(scene, layout->notices)) {
        app_select(app, NULL);
        scene->panel = PANEL_DETAILS;
    } else if (is_over(scene, layout->scrollbar)) {
        return press_scrollbar(scene);
    } else if (is_over(scene, rect_inset(layout->overview, -layout_px(layout, BAR_REACH_PX), 0))) {
        return press_overview(scene);
    } else if (is_over(scene, layout->names) && row && row->type != ROW_LANE) {
        app_toggle_group(app, row->group);
    } else if (is_over_timeline(scene)) {
        return shift ? DRAG_MEASURE : DRAG_ZOOM;
    }
    return DRAG_NONE;
}

void app_press(struct app *app, enum pointer_button button, bool shift, int clicks)
{
    struct scene *scene = &app->scene;
    const enum command control =
        layout_control_at(&scene->layout, scene->pointer_x, scene->pointer_y);
    enum drag kind = DRAG_NONE;

    g_clear_pointer(&scene->tooltip, g_array_unref);
    g_clear_pointer(&scene->message, g_free);
    scene->dragged = (struct interval){0};
    if (scene->chooser)
        app_chooser_press(app);
    else if (scene->help || (scene->menu && !control))
        app_command(app, COMMAND_DISMISS);
    else if (control && button == BUTTON_MAIN)
        app_command(app, control);
    else if (scene->document && button == BUTTON_MAIN)
        kind = press_main(app, shift, clicks);
    else if (scene->document && is_over_timeline(scene))
        kind = DRAG_PAN;
    app->drag = (struct dragging){kind, scene->pointer_x, scene->pointer_y,
                                  .range = scene->axis.range, .scroll_px = scene->scroll_px};
}

static struct interval shifted(struct interval range, double ns)
{
    return (struct interval){range.start_ns + llround(ns), range.end_ns + llround(ns)};
}

static void follow_drag(struct app *app)
{
    struct scene *scene = &app->scene;
    const struct dragging *drag = &app->drag;
    const struct interval extent = scene->axis.extent;
    const int across = scene->pointer_x - drag->x;
    const int down = scene->pointer_y - drag->y;
    const struct interval moved = shifted(drag->range, across * scene_whole_grid(scene).step_ns);
    const int content_px = rows_height(scene->rows);

    if (drag->kind == DRAG_ZOOM || drag->kind == DRAG_MEASURE) {
        scene->dragged =
            (struct interval){scene_time(scene, scene_grid(scene), MIN(drag->x, scene->pointer_x)),
                              scene_time(scene, scene_grid(scene), MAX(drag->x, scene->pointer_x))};
    } else if (drag->kind == DRAG_PAN) {
        axis_show(&scene->axis, shifted(drag->range, -across * scene_grid(scene).step_ns));
        scene->scroll_px = drag->scroll_px - down;
    } else if (drag->kind == DRAG_THUMB) {
        int top = layout_thumb(&scene->layout, content_px, drag->scroll_px).y;

        scene->scroll_px = layout_scroll_for_thumb(&scene->layout, content_px, top + down);
    } else if (drag->kind == DRAG_PANE_THUMB) {
        drag_pane_thumb(scene);
    } else if (drag->kind == DRAG_TABS) {
        drag_tabs(app);
    } else if (drag->kind == DRAG_FIRST_BAR) {
        int64_t start_ns =
            CLAMP(moved.start_ns, extent.start_ns, drag->range.end_ns - LEAST_RANGE_NS);

        axis_show(&scene->axis, (struct interval){start_ns, drag->range.end_ns});
    } else if (drag->kind == DRAG_SECOND_BAR) {
        axis_show(&scene->axis,
                  (struct interval){drag->range.start_ns, MIN(moved.end_ns, extent.end_ns)});
    } else {
        axis_show(&scene->axis, moved);
    }
}

void app_move(struct app *app, int x, int y)
{
    struct dragging *drag = &app->drag;

    app->scene.pointer_x = x;
    app->scene.pointer_y = y;
    app->tooltip_is_stale = true;
    if (drag->kind == DRAG_NONE)
        return;
    bool is_range = drag->kind == DRAG_ZOOM || drag->kind == DRAG_MEASURE;
    drag->moved |= !is_range || abs(x - drag->x) >= layout_px(&app->scene.layout, LEAST_DRAG_PX);
    if (drag->moved)
        follow_drag(app);
}

static void click_timeline(struct app *app)
{
    struct scene *scene = &app->scene;
    const struct row *row = scene_row_at(scene, scene->pointer_y);
    struct pick pick;

    if (row && row->type != ROW_LANE) {
        app_toggle_group(app, row->group);
        return;
    }
    app->drag.selected = app_pick_at_pointer(app, &pick);
    app_select(app, app->drag.selected ? &pick : NULL);
    scene->measured = (struct interval){0};
    matches_set(&app->matches, NULL);
    if (app->drag.selected)
        scene->panel = PANEL_DETAILS;
}

void app_release(struct app *app)
{
    struct scene *scene = &app->scene;
    const enum drag kind = app->drag.kind;
    const struct interval range = scene->dragged;

    app->drag.kind = DRAG_NONE;
    scene->dragged = (struct interval){0};
    if ((kind == DRAG_ZOOM || kind == DRAG_MEASURE) && !app->drag.moved) {
        click_timeline(app);
    } else if (kind == DRAG_ZOOM && interval_ns(range) > 0) {
        axis_jump(&scene->axis, range);
    } else if (kind == DRAG_MEASURE && interval_ns(range) > 0) {
        const struct row *row = scene_row_at(scene, app->drag.y);

        app_measure(app, row ? row->content.lane->run : app_current_run(app), range);
    }
    app->tooltip_is_stale = false;
}

void app_wheel(struct app *app, double turns, double sideways, bool shift)
{
    struct scene *scene = &app->scene;
    const struct layout *layout = &scene->layout;
    const int distance_px = (int)lround(turns * layout_px(layout, WHEEL_STEP_PX));

    if (scene->chooser)
        chooser_mark(scene->chooser, scene->chooser->marked - (int)lround(turns));
    if (!scene->document || scene->chooser || app->drag.kind != DRAG_NONE)
        return;
    g_clear_pointer(&scene->tooltip, g_array_unref);
    app->tooltip_is_stale = false;
    if (is_over(scene, layout->panel)) {
        scene->panel_scroll_px -= distance_px;
    } else if (is_over(scene, layout->pane)) {
        *(shift ? &scene->pane.sideways_px : &scene->pane.scroll_px) -= distance_px;
        scene->pane.sideways_px += (int)lround(sideways * layout_px(layout, WHEEL_STEP_PX));
    } else if (shift || is_over(scene, layout->names) || is_over(scene, layout->scrollbar)) {
        scene->scroll_px -= distance_px;
    } else {
        double anchor = (double)(scene->pointer_x - layout->lanes.x) / layout->lanes.width;

        axis_zoom(&scene->axis, pow(WHEEL_ZOOM, turns), is_over_timeline(scene) ? anchor : 0.5);
        axis_pan(&scene->axis, sideways * WHEEL_PAN);
    }
}
