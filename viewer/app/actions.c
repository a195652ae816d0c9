/* What commands and keys do. */
#include "app/app.h"
#include "index/dropped.h"

enum { SCROLL_STEP_PX = 40, MOST_TALLER_STEPS = 12, MOST_TYPED_BYTES = 4096 };

#define KEY_ZOOM 1.4
#define KEY_PAN 0.125

static double pointer_anchor(const struct scene *scene)
{
    const struct rect lanes = scene->layout.lanes;

    if (scene->pointer_x < lanes.x || scene->pointer_x >= rect_right(lanes) ||
        scene->pointer_y < rect_bottom(scene->layout.toolbar))
        return 0.5;
    return (double)(scene->pointer_x - lanes.x) / lanes.width;
}

static void fit_selection(struct app *app)
{
    struct scene *scene = &app->scene;
    const struct pick *pick = scene_chosen(scene);

    if (app->shows_measurement) {
        axis_fit(&scene->axis, scene->measured);
    } else if (pick->lane) {
        axis_fit(&scene->axis, (struct interval){pick->span.start, pick->span.end});
        app_reveal_lane(app, pick);
    } else {
        scene_say(&app->scene, "Click a span first.");
    }
}

static void fit_kept_stretch(struct scene *scene)
{
    const struct interval kept = dropped_nearest_kept(scene->document->index, scene->axis.range);

    if (interval_ns(kept) > 0)
        axis_fit(&scene->axis, kept);
    else
        scene_say(scene, "This trace has dropped no stretch.");
}

static void toggle_panel(struct app *app, enum panel panel)
{
    app->scene.panel = app->scene.panel == panel ? PANEL_NONE : panel;
    app->scene.panel_scroll_px = 0;
}

static void save_preferences(struct app *app)
{
    g_autofree char *path = preferences_path();
    g_autoptr(GError) error = NULL;
    struct preferences preferences = app->scene.preferences;

    preferences.width_px =
        CLAMP((int)lround(app->width / app->scale), LEAST_WIDTH_PX, MOST_SIZE_PX);
    preferences.height_px =
        CLAMP((int)lround(app->height / app->scale), LEAST_HEIGHT_PX, MOST_SIZE_PX);
    if (preferences_save(&preferences, path, &error))
        scene_say(&app->scene, "Saved %s", path);
    else
        scene_say(&app->scene, "%s", error->message);
}

/* One thing at a time, the topmost first. */
static void dismiss(struct app *app)
{
    struct scene *scene = &app->scene;

    if (app->drag.kind != DRAG_NONE) {
        app->drag.kind = DRAG_NONE;
        scene->dragged = (struct interval){0};
    } else if (scene_chosen(scene)->lane || scene->chosen_site != NO_SITE ||
               scene->focus != FOCUS_OFF || interval_ns(scene->measured) > 0) {
        app_select(app, NULL);
        scene->measured = (struct interval){0};
        scene->focus = FOCUS_OFF;
    } else {
        scene->panel = PANEL_NONE;
    }
}

static bool move_view(struct app *app, enum command command)
{
    struct scene *scene = &app->scene;
    const int step_px = layout_px(&scene->layout, SCROLL_STEP_PX);
    const bool in_pane = rect_contains(scene->layout.pane, scene->pointer_x, scene->pointer_y);
    const int page_px =
        MAX((in_pane ? scene->layout.pane : scene->layout.lanes).height - step_px, step_px);
    int *scroll_px = in_pane ? &scene->pane.scroll_px : &scene->scroll_px;

    if (command == COMMAND_ZOOM_UP)
        axis_zoom_in(&scene->axis);
    else if (command == COMMAND_ZOOM_DOWN)
        axis_back(&scene->axis);
    else if (command == COMMAND_UNDO)
        axis_undo(&scene->axis);
    else if (command == COMMAND_WHOLE)
        axis_jump(&scene->axis, scene->axis.extent);
    else if (command == COMMAND_ZOOM_IN || command == COMMAND_ZOOM_OUT)
        axis_zoom(&scene->axis, command == COMMAND_ZOOM_IN ? KEY_ZOOM : 1 / KEY_ZOOM,
                  pointer_anchor(scene));
    else if (command == COMMAND_PAN_LEFT || command == COMMAND_PAN_RIGHT)
        axis_pan(&scene->axis, command == COMMAND_PAN_LEFT ? -KEY_PAN : KEY_PAN);
    else if (command == COMMAND_SCROLL_UP || command == COMMAND_SCROLL_DOWN)
        *scroll_px += command == COMMAND_SCROLL_UP ? -step_px : step_px;
    else if (command == COMMAND_PAGE_UP || command == COMMAND_PAGE_DOWN)
        *scroll_px += command == COMMAND_PAGE_UP ? -page_px : page_px;
    else if (command == COMMAND_TALLER || command == COMMAND_SHORTER)
        app->taller_steps = CLAMP(app->taller_steps + (command == COMMAND_TALLER ? 1 : -1),
                                  -MOST_TALLER_STEPS, MOST_TALLER_STEPS);
    else
        return false;
    return true;
}

static bool choose(struct scene *scene, enum command command)
{
    struct preferences *preferences = &scene->preferences;

    if (command == COMMAND_VIEW_THREADS || command == COMMAND_VIEW_SITES) {
        preferences->arrangement = command - COMMAND_VIEW_THREADS;
        scene->scroll_px = 0;
    } else if (command >= COMMAND_COLOR_STATE && command <= COMMAND_COLOR_DEVICE) {
        preferences->coloring = command - COMMAND_COLOR_STATE;
    } else if (command >= COMMAND_SORT_NUMBER && command <= COMMAND_SORT_WORK) {
        preferences->sort = command - COMMAND_SORT_NUMBER;
    } else if (command == COMMAND_PALETTE) {
        preferences->palette = !preferences->palette;
    } else if (command == COMMAND_THEME) {
        preferences->theme = !preferences->theme;
    } else {
        return false;
    }
    return true;
}

static void act_on_document(struct app *app, enum command command)
{
    switch (command) {
    case COMMAND_FIT:
        fit_selection(app);
        break;
    case COMMAND_KEPT:
        fit_kept_stretch(&app->scene);
        break;
    case COMMAND_HIGHLIGHT:
    case COMMAND_ONLY:
        app_focus(app, command == COMMAND_ONLY ? FOCUS_ONLY : FOCUS_HIGHLIGHT);
        break;
    case COMMAND_SEARCH:
        if (!app->scene.search)
            app->scene.search = g_string_new(NULL);
        break;
    case COMMAND_NEXT:
    case COMMAND_PREVIOUS:
        app_search_step(app, command == COMMAND_PREVIOUS);
        break;
    case COMMAND_DETAILS:
    case COMMAND_FINDINGS:
        toggle_panel(app, command == COMMAND_DETAILS ? PANEL_DETAILS : PANEL_FINDINGS);
        break;
    case COMMAND_LONGEST:
        app_go_to_longest(app);
        break;
    case COMMAND_FOLD:
        app_fold_all(app);
        break;
    case COMMAND_PATH:
        app->scene.shows_path = !app->scene.shows_path;
        if (app->scene.shows_path)
            app->scene.preferences.arrangement = VIEW_THREADS;
        break;
    case COMMAND_ALIGN:
        app->start.alignment = app->scene.document->joined_runs > 0 ? ALIGN_STARTS : ALIGN_CLOCKS;
        app_open(app, app->paths);
        break;
    case COMMAND_COPY:
        app_copy(app);
        break;
    case COMMAND_SAVE_PNG:
    case COMMAND_SAVE_SVG:
        app->wanted_picture = command == COMMAND_SAVE_PNG ? PICTURE_PNG : PICTURE_SVG;
        break;
    case COMMAND_RELOAD:
        app_open(app, app->paths);
        break;
    case COMMAND_DISMISS:
        dismiss(app);
        break;
    default:
        break;
    }
}

void app_command(struct app *app, enum command command)
{
    struct scene *scene = &app->scene;
    const enum command open_menu = scene->menu;
    const bool covered = scene->help || open_menu;

    scene->menu = COMMAND_NONE;
    scene->help = command == COMMAND_HELP && !scene->help;
    g_clear_pointer(&scene->tooltip, g_array_unref);
    g_clear_pointer(&scene->message, g_free);
    if (command == COMMAND_DISMISS && covered)
        return;
    if (command_menu(command))
        scene->menu = command == open_menu ? COMMAND_NONE : command;
    else if (command == COMMAND_EXIT)
        app->exiting = true;
    else if (command == COMMAND_LEGEND)
        app->legend_wanted = !app->legend_wanted;
    else if (command == COMMAND_OPEN || command == COMMAND_ADD)
        app_choose_file(app, command == COMMAND_ADD);
    else if (command >= COMMAND_PANE_SITES && command <= COMMAND_PANE_RUNS)
        app_show_tab(app, scene_command_is_on(scene, command) ? PANE_NONE
                                                              : command - COMMAND_PANE_SITES);
    else if (command == COMMAND_SAVE_SETTINGS)
        save_preferences(app);
    else if (scene->document && move_view(app, command))
        return;
    else if (!choose(scene, command) && scene->document)
        act_on_document(app, command);
    app->sheet_is_stale = app->pane_is_stale = true;
}

bool edit_line(GString *line, const char *key, bool typed)
{
    if (typed) {
        if (line->len < MOST_TYPED_BYTES)
            g_string_append(line, key);
    } else if (strcmp(key, "Backspace") == 0) {
        const char *last = g_utf8_find_prev_char(line->str, line->str + line->len);

        g_string_truncate(line, last ? (gsize)(last - line->str) : 0);
    } else if (strcmp(key, "Ctrl-U") == 0) {
        g_string_truncate(line, 0);
    } else {
        return false;
    }
    return true;
}

static void edit_search(struct app *app, const char *key, bool typed)
{
    if (!edit_line(app->scene.search, key, typed) &&
        (strcmp(key, "Return") == 0 || strcmp(key, "Escape") == 0)) {
        g_autofree char *text = g_string_free(g_steal_pointer(&app->scene.search), FALSE);

        if (strcmp(key, "Return") == 0 && *text)
            app_search(app, text);
    }
}

void app_key(struct app *app, const char *key, bool typed)
{
    if (app->scene.chooser) {
        app_chooser_key(app, key, typed);
        return;
    }
    if (app->scene.search) {
        edit_search(app, key, typed);
        return;
    }
    g_autofree char *lower = g_ascii_strdown(key, -1);
    enum command command = command_for_key(key);

    if (command == COMMAND_NONE && typed)
        command = command_for_key(lower);
    if (command != COMMAND_NONE)
        app_command(app, command);
}
