#include <stdio.h>

#include "app/app.h"
#include "present/json_values.h"
#include "present/words.h"
#include "view/legend.h"

static void put_sheet(json_object *object, const char *key, const GArray *sheet)
{
    g_autofree char *text = sheet ? sheet_text(sheet) : NULL;

    json_put(object, key, json_of_text(text));
}

static json_object *rect_json(struct rect rect)
{
    json_object *object = json_object_new_object();

    json_put(object, "x", json_object_new_int64(rect.x));
    json_put(object, "y", json_object_new_int64(rect.y));
    json_put(object, "width", json_object_new_int64(rect.width));
    json_put(object, "height", json_object_new_int64(rect.height));
    return object;
}

static json_object *places_json(const struct scene *scene)
{
    const struct layout *layout = &scene->layout;
    const struct {
        const char *name;
        struct rect rect;
    } areas[] = {
        {"window", layout->window},
        {"overview", layout->overview},
        {"lanes", layout->lanes},
        {"scrollbar", layout->scrollbar},
        {"panel", layout->panel},
        {"notices", layout->notices},
        {"names", layout->names},
        {"tabs", layout->tabs},
        {"pane", layout->pane},
        {"pane-scrollbar", pane_layout(&scene->pane.contents, layout).scrollbar},
        {"thumb",
         layout_thumb(layout, scene->rows ? rows_height(scene->rows) : 0, scene->scroll_px)},
    };
    json_object *places = json_object_new_object();

    for (size_t i = 0; i < G_N_ELEMENTS(areas); i++)
        json_put(places, areas[i].name, rect_json(areas[i].rect));
    for (enum command command = COMMAND_NONE; command < COMMAND_COUNT; command++)
        if (layout->controls[command].height > 0)
            json_put(places, COMMANDS[command].name, rect_json(layout->controls[command]));
    return places;
}

static json_object *rows_json(const struct scene *scene)
{
    json_object *rows = json_object_new_array();
    const struct row *row = NULL;

    for (int y = scene->layout.lanes.y; (row = scene_row_at(scene, y));
         y = scene->layout.lanes.y + row->y + row->height - scene->scroll_px) {
        json_object *object = rect_json(scene_row_rect(scene, row));
        g_autofree char *lane = lane_title(row->content.lane->lane);

        json_put(object, "lane", json_of_text(row->type == ROW_LANE ? lane : NULL));
        if (row->content.site != NO_SITE)
            json_put(object, "site",
                     json_of_text(document_site_label(scene->document, row->content.site)));
        json_object_array_add(rows, object);
    }
    return rows;
}

static json_object *chooser_json(const struct scene *scene)
{
    if (!scene->chooser)
        return NULL;
    const struct chooser_layout layout = chooser_layout(scene->chooser, &scene->layout);
    json_object *object = json_object_new_object();
    json_object *names = json_object_new_object();

    for (int i = 0; i < layout.names; i++) {
        g_autofree char *name =
            g_utf8_make_valid(scene->chooser->names->pdata[layout.first_name + i], -1);

        json_put(names, name, rect_json(chooser_line(&layout, 1 + i)));
    }
    json_put(object, "path", json_of_text(scene->chooser->path->str));
    json_put(object, "names", names);
    return object;
}

static json_object *pane_json(const struct app *app)
{
    const struct pane *pane = &app->scene.pane;
    const struct pane_contents *contents = &pane->contents;
    g_autofree char *table = contents->table ? pane_table_text(contents->table) : NULL;
    json_object *object = json_object_new_object();
    json_object *spots = json_put_array(object, "spots");

    json_put(object, "caption", json_of_text(contents->caption));
    json_put(object, "note", json_of_text(contents->note));
    json_put(object, "table", json_of_text(table));
    json_put(object, "plot", json_of_text(contents->plot ? contents->plot->title : NULL));
    json_put(object, "scroll", json_object_new_int(pane->scroll_px));
    json_put(object, "sideways", json_object_new_int(pane->sideways_px));
    for (guint i = 0; i < app->painted.pane_spots->len; i++) {
        const struct pane_spot *spot = &g_array_index(app->painted.pane_spots, struct pane_spot, i);
        json_object *entry = rect_json(spot->rect);

        json_put(entry, "name", json_of_text(spot->name));
        json_object_array_add(spots, entry);
    }
    return object;
}

static void put_lists(json_object *state, const struct app *app)
{
    const struct scene *scene = &app->scene;
    json_object *on = json_object_new_array();
    json_object *legend = json_object_new_array();
    json_object *hotspots = json_object_new_array();

    for (enum command command = COMMAND_NONE + 1; command < COMMAND_COUNT; command++)
        if (scene_command_is_on(scene, command) || (command == COMMAND_HELP && scene->help))
            json_object_array_add(on, json_object_new_string(COMMANDS[command].name));
    for (guint i = 0; scene->legend && i < scene->legend->len; i++)
        json_object_array_add(
            legend,
            json_object_new_string(g_array_index(scene->legend, struct legend_entry, i).text));
    for (guint i = 0; i < app->painted.hotspots->len; i++)
        json_object_array_add(
            hotspots, rect_json(g_array_index(app->painted.hotspots, struct hotspot, i).rect));
    json_put(state, "on", on);
    json_put(state, "legend", legend);
    json_put(state, "hotspots", hotspots);
    json_put(state, "rows", rows_json(scene));
}

void app_print_state(const struct app *app, double frame_ms, int64_t sent_pixels)
{
    const struct scene *scene = &app->scene;
    json_object *state = json_object_new_object();

    json_put(state, "frame_ms", json_object_new_double(frame_ms));
    json_put(state, "sent_pixels", json_object_new_int64(sent_pixels));
    json_put(state, "chooser", chooser_json(scene));
    json_put(state, "pane", pane_json(app));
    json_put(state, "exact", json_object_new_boolean(scene->delivery.exact));
    json_put(state, "settled", json_object_new_boolean(app_is_settled(app)));
    json_put(state, "places", places_json(scene));
    json_put(state, "pointer_x", json_object_new_int64(scene->pointer_x));
    json_put(state, "pointer_y", json_object_new_int64(scene->pointer_y));
    json_put(state, "from_ns", json_object_new_int64(scene->axis.range.start_ns));
    json_put(state, "to_ns", json_object_new_int64(scene->axis.range.end_ns));
    json_put(state, "scroll", json_object_new_int64(scene->scroll_px));
    json_put(state, "records",
             json_object_new_int64(scene->document ? (int64_t)scene->document->index->records : 0));
    json_put(state, "title", json_of_text(scene->document ? scene->document->title : NULL));
    json_put(state, "busy", json_of_text(scene->busy_with));
    json_put(state, "message", json_of_text(scene->message));
    put_sheet(state, "tooltip", scene->tooltip);
    put_sheet(state, "panel", scene->panel != PANEL_NONE ? scene->sheet : NULL);
    put_lists(state, app);
    puts(json_object_to_json_string_ext(state, JSON_C_TO_STRING_PLAIN));
    fflush(stdout);
    json_object_put(state);
}
