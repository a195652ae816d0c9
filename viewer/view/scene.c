#include "view/scene.h"

#include "trace/text.h"
#include "view/legend.h"

enum { FAR_PX = 1 << 20 };

struct color_rule scene_color_rule(const struct scene *scene)
{
    return (struct color_rule){
        .trace = scene->document->trace,
        .totals = scene->totals,
        .coloring = scene->preferences.coloring,
        .palette = scene->preferences.palette,
        .focus = scene->focus,
        .focused = scene->focused.sites,
        .focused_kinds = scene->focused.kinds,
        .theme = scene->preferences.theme,
    };
}

GArray *scene_legend(const struct scene *scene)
{
    const struct color_rule rule = scene_color_rule(scene);
    GArray *legend = legend_new(scene->document, &rule);

    if (scene->shows_path)
        legend_add_path(legend);
    return legend;
}

struct grid scene_grid(const struct scene *scene)
{
    return grid_of(scene->axis.range, scene->layout.lanes.width);
}

struct grid scene_whole_grid(const struct scene *scene)
{
    return grid_of(scene->axis.extent, scene->layout.lanes.width);
}

int scene_x(const struct scene *scene, struct grid grid, int64_t time_ns)
{
    return scene->layout.lanes.x + grid_column(grid, time_ns, FAR_PX);
}

int64_t scene_time(const struct scene *scene, struct grid grid, int x)
{
    int64_t time_ns = llround(grid_time(grid, CLAMP(x - scene->layout.lanes.x, 0, grid.width)));

    return CLAMP(time_ns, scene->axis.extent.start_ns, scene->axis.extent.end_ns);
}

struct rect scene_row_rect(const struct scene *scene, const struct row *row)
{
    const struct rect lanes = scene->layout.lanes;
    int height = row_has_image(row) ? row_height(row->shape, row->content.bands) : row->height;

    return (struct rect){lanes.x, lanes.y + row->y - scene->scroll_px + (row->height - height) / 2,
                         lanes.width, height};
}

const struct row *scene_row_at(const struct scene *scene, int y)
{
    const struct rect lanes = scene->layout.lanes;

    if (!scene->rows || y < lanes.y || y >= rect_bottom(lanes))
        return NULL;
    size_t index = rows_find(scene->rows, y - lanes.y + scene->scroll_px);
    return index < scene->rows->len ? rows_at(scene->rows, index) : NULL;
}

const struct row *scene_row_of(const struct scene *scene, const struct pick *pick)
{
    uint32_t sites[1 + PICK_PARENTS] = {pick->span.site};

    for (int i = 0; i < pick->parent_count; i++)
        sites[1 + i] = pick->parents[i].site;
    return rows_find_lane(scene->rows, pick->lane, sites, 1 + (size_t)pick->parent_count);
}

struct row_images scene_images(const struct scene *scene, const struct row *row)
{
    const struct row *first = rows_at(scene->rows, scene->first_delivered);
    size_t lanes_before = 0;

    for (const struct row *before = first; before < row; before++)
        lanes_before += row_has_image(before);
    if (row < first || lanes_before >= scene->delivery.row_count)
        return (struct row_images){0};
    return scene->delivery.rows[lanes_before];
}

struct rect scene_span_rect(const struct scene *scene, const struct row *row,
                            const struct span *span)
{
    const struct grid grid = scene_grid(scene);
    const int bands = row->content.bands;
    struct rect rect = scene_row_rect(scene, row);

    rect.x = scene_x(scene, grid, span->start);
    rect.width = MAX(scene_x(scene, grid, span->end) - rect.x, 1);
    if (span->kind == KIND_USER && bands > 0) {
        const struct site *site = trace_site(scene->document->trace, span->site);

        for (int band = 1; band < bands && site->parent; band++, site = site->parent)
            rect.y += row->shape.band_px;
        rect.height = row->shape.band_px;
    } else if (row->shape.bar_px > 0) {
        rect.y += bands * row->shape.band_px;
        rect.height = row->shape.bar_px;
    }
    return rect;
}

bool scene_command_is_on(const struct scene *scene, enum command command)
{
    const struct preferences *preferences = &scene->preferences;

    switch (command) {
    case COMMAND_PALETTE:
        return preferences->palette == PALETTE_COLOR_BLIND;
    case COMMAND_THEME:
        return preferences->theme == THEME_LIGHT;
    case COMMAND_FOLD:
        return scene->folds_all;
    case COMMAND_PATH:
        return scene->shows_path;
    case COMMAND_ALIGN:
        return scene->document && scene->document->joined_runs > 0;
    case COMMAND_HIGHLIGHT:
        return scene->focus == FOCUS_HIGHLIGHT;
    case COMMAND_ONLY:
        return scene->focus == FOCUS_ONLY;
    case COMMAND_SEARCH:
        return scene->search != NULL;
    case COMMAND_DETAILS:
        return scene->panel == PANEL_DETAILS;
    case COMMAND_FINDINGS:
        return scene->panel == PANEL_FINDINGS;
    case COMMAND_LEGEND:
        return scene->legend != NULL;
    default:
        return command == scene->menu ||
               (preferences->pane != PANE_NONE &&
                command == COMMAND_PANE_SITES + preferences->pane) ||
               command == COMMAND_VIEW_THREADS + preferences->arrangement ||
               command == COMMAND_COLOR_STATE + preferences->coloring ||
               command == COMMAND_SORT_NUMBER + preferences->sort;
    }
}

void scene_say(struct scene *scene, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(scene->message);
    scene->message = text_printable(text);
}
