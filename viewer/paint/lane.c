/* One lane: its image, or the nearest thing at hand, and the words over it. */
#include <inttypes.h>
#include <string.h>

#include "paint/parts.h"
#include "paint/svg.h"
#include "trace/text.h"
#include "view/endings.h"

enum { LEAST_CUT_NAME_PX = 40 };

/* The columns of a row that an image covers. */
struct coverage {
    int from;
    int to;
};

static struct coverage coverage_of(const struct image *image, struct grid grid)
{
    if (!image)
        return (struct coverage){0};
    double from = round(grid_x(grid, grid_time(image->grid, 0)));
    double to = round(grid_x(grid, grid_time(image->grid, image->grid.width)));

    return (struct coverage){(int)CLAMP(from, 0, grid.width), (int)CLAMP(to, 0, grid.width)};
}

/* Stretches the image if it was drawn for another zoom or lane height. */
static void copy_image(const struct canvas *canvas, struct rect rect, struct grid grid,
                       const struct image *image, struct coverage part)
{
    const int width = part.to - part.from;
    const struct rect target = rect_intersection(
        canvas->clip, (struct rect){rect.x + part.from, rect.y, width, rect.height});

    if (target.width == 0)
        return;
    if (canvas->svg) { /* only of exact images */
        svg_pixels(canvas->svg, target,
                   &image->pixels[(size_t)(target.y - rect.y) * image->grid.width],
                   image->grid.width);
        return;
    }
    const bool stretched = image->grid.step_ns != grid.step_ns;
    g_autofree int *sources = g_new(int, stretched ? width : 1);

    for (int x = 0; x < (stretched ? width : 1); x++) {
        double source = grid_x(image->grid, grid_time(grid, part.from + x + 0.5));

        sources[x] = (int)CLAMP(source, 0, image->grid.width - (stretched ? 1 : width));
    }
    const uint32_t *above = NULL;
    for (int y = target.y; y < rect_bottom(target); y++) {
        const uint32_t *line =
            &image
                 ->pixels[(size_t)((y - rect.y) * image->height / rect.height) * image->grid.width];
        uint32_t *pixels = canvas_pixel(canvas, target.x, y);

        if (!stretched)
            memcpy(pixels, line + sources[0], (size_t)width * sizeof *pixels);
        else if (above && memcmp(above, line, (size_t)image->grid.width * sizeof *line) == 0)
            memcpy(pixels, pixels - canvas->stride, (size_t)width * sizeof *pixels);
        else
            for (int x = 0; x < width; x++)
                pixels[x] = line[sources[x]];
        above = line;
    }
}

static void paint_images(const struct canvas *canvas, struct rect rect, struct grid grid,
                         struct row_images images)
{
    const struct coverage best = coverage_of(images.best, grid);
    const struct coverage whole = coverage_of(images.whole, grid);
    const struct coverage rest[] = {{0, best.from}, {best.to, grid.width}};

    copy_image(canvas, rect, grid, images.best, best);
    for (size_t i = 0; i < G_N_ELEMENTS(rest); i++) {
        canvas_fill(
            canvas,
            (struct rect){rect.x + rest[i].from, rect.y, rest[i].to - rest[i].from, rect.height},
            COLOR_LANE);
        copy_image(canvas, rect, grid, images.whole,
                   (struct coverage){MAX(rest[i].from, whole.from), MIN(rest[i].to, whole.to)});
    }
}

static char *region_label(const struct document *document, const struct label *label)
{
    const char *device = trace_site(document->trace, label->site)->device;
    GString *text = g_string_new(document_site_label(document, label->site));

    if (label->has_data)
        g_string_append_printf(text, " #%" PRId64, label->detail);
    if (device) {
        g_autofree char *printable = text_printable(device);

        g_string_append_printf(text, " [%s]", printable);
    }
    return g_string_free(text, FALSE);
}

/* The kind and the site where both fit, else whichever says more. */
static char *label_text(const struct painter *painter, const struct label *label, int room)
{
    const struct document *document = painter->scene->document;

    if (label->kind == KIND_USER) {
        g_autofree char *full = region_label(document, label);

        return font_width(painter->fonts->small, full) <= room
                   ? g_steal_pointer(&full)
                   : g_strdup(document_site_label(document, label->site));
    }
    const char *kind = kind_has(label->kind, TRAIT_MUTEX) || !kind_has(label->kind, TRAIT_LISTED)
                           ? ink_name(label->state)
                           : kind_name(label->kind);
    bool has_site = label->site != NO_SITE && label->site != 0 && label->kind != KIND_FLUSH;

    if (has_site) {
        const char *site = document_site_label(document, label->site);
        g_autofree char *both = g_strconcat(kind, "  ", site, NULL);

        if (font_width(painter->fonts->small, both) <= room)
            return g_steal_pointer(&both);
        if (label->state < STATE_CRITICAL && font_width(painter->fonts->small, site) <= room)
            return g_strdup(site);
    }
    /* A chunk's line says as much as the bare word. */
    if (label->kind == KIND_CHUNK || font_width(painter->fonts->small, kind) > room)
        return NULL;
    return g_strdup(kind);
}

static char *serial_text(const struct painter *painter, const struct row *row, struct grid grid,
                         const struct label *label, int room)
{
    const struct interval range = {(int64_t)grid_time(grid, label->x),
                                   (int64_t)grid_time(grid, label->x + label->width)};
    g_autoptr(GArray) shares = serial_code_find(painter->scene->document->serial_code,
                                                row->content.lane, range, label->site, true, NULL);
    const char *function = shares->len > 0 ? serial_share_at(shares, 0)->text : NULL;
    g_autofree char *both = g_strconcat("serial", function ? "  " : NULL, function, NULL);

    if (font_width(painter->fonts->small, both) <= room)
        return g_steal_pointer(&both);
    if (function && room >= px(painter, LEAST_CUT_NAME_PX))
        return g_strdup(function);
    return font_width(painter->fonts->small, "serial") <= room ? g_strdup("serial") : NULL;
}

static void paint_labels(const struct painter *painter, const struct canvas *canvas,
                         const struct row *row, const struct image *image, struct rect taken)
{
    const struct rect rect = scene_row_rect(painter->scene, row);
    const struct grid grid = scene_grid(painter->scene);

    if (!image || image->grid.step_ns != grid.step_ns || image->height != rect.height ||
        fabs(image->grid.first - grid.first) > grid.width)
        return;
    const int left = rect.x + (int)(image->grid.first - grid.first);
    const int padding = px(painter, 4);

    for (guint i = 0; i < image->labels->len; i++) {
        const struct label *label = &g_array_index(image->labels, struct label, i);
        struct rect box = {left + label->x + padding, rect.y + label->y,
                           label->width - padding * 3 / 2, label->height};

        if (rect_intersection(box, taken).width > 0)
            box.width = taken.x - padding - box.x;
        if (label->height < font_height(painter->fonts->small))
            continue;
        g_autofree char *text = label->kind == KIND_NONE
                                    ? serial_text(painter, row, image->grid, label, box.width)
                                    : label_text(painter, label, box.width);
        if (text)
            font_draw(painter->fonts->small, canvas, box, ALIGN_LEFT,
                      color_is_light(label->background) ? COLOR_DARK_TEXT : 0xffffff, text);
    }
}

/* Where nothing was recorded, the lane's own ground is missing too. */
static void paint_gap(const struct painter *painter, const struct canvas *canvas, struct rect rect,
                      struct interval gap, const char *why)
{
    const struct grid grid = scene_grid(painter->scene);
    const int from = scene_x(painter->scene, grid, gap.start_ns) + 1;
    const int to = scene_x(painter->scene, grid, gap.end_ns) - 1;
    const struct rect part =
        rect_intersection(rect, (struct rect){from, rect.y, to - from, rect.height});

    canvas_fill(canvas, part, COLOR_WINDOW);
    if (why && part.width > font_width(painter->fonts->small, why) + px(painter, 8) &&
        part.height >= font_height(painter->fonts->small))
        font_draw(painter->fonts->small, canvas, part, ALIGN_CENTER, COLOR_MUTED, why);
}

static void paint_gaps(const struct painter *painter, const struct canvas *canvas, struct rect rect,
                       const struct lane_index *lane)
{
    const struct process *process = lane->lane->process;
    const bool cut = process->truncation && process->window.end_ns < lane->lane->end_ns;

    paint_dropped(painter, canvas, rect, lane);
    paint_gap(painter, canvas, rect, (struct interval){-MAX_TIME, lane->range.start_ns}, NULL);
    paint_gap(painter, canvas, rect, (struct interval){lane->range.end_ns, 4 * MAX_TIME},
              cut ? "truncated" : NULL);
    for (guint i = 0; i < process->pauses->len; i++) {
        struct interval pause = g_array_index(process->pauses, struct interval, i);

        if (interval_overlaps(pause, painter->scene->axis.range))
            paint_gap(painter, canvas, rect, pause, "paused");
    }
}

/* Where the words on a thread's last doing go; no width if there are none, or no room. */
static struct rect ending_rect(const struct painter *painter, const struct row *row,
                               const char *text)
{
    const struct lane_index *lane = row->content.lane;
    const int end = scene_x(painter->scene, scene_grid(painter->scene), lane->range.end_ns);
    const int least_height = px(painter, 13);
    struct rect rect = scene_row_rect(painter->scene, row);

    if (!text || row->content.site != NO_SITE || end > rect_right(rect) + 1 ||
        lane->range.end_ns <= lane->lane->end_ns || rect.height < least_height)
        return (struct rect){0};
    if (row->shape.bar_px >= least_height) {
        rect.y += row->content.bands * row->shape.band_px;
        rect.height = row->shape.bar_px;
    }
    const int width = font_width(painter->fonts->small, text) + px(painter, 12);
    return rect_intersection(
        rect, (struct rect){end - px(painter, 10) - width, rect.y, width, rect.height});
}

void paint_lane(const struct painter *painter, const struct canvas *canvas, const struct row *row)
{
    const struct rect rect = scene_row_rect(painter->scene, row);
    const struct grid grid = scene_grid(painter->scene);
    const struct row_images images = scene_images(painter->scene, row);
    g_autofree char *ending = ending_text(painter->scene->document, row->content.lane);
    const struct rect tag = ending_rect(painter, row, ending);

    paint_images(canvas, rect, grid, images);
    if (canvas->theme == THEME_LIGHT && rect.height < row->height) /* or white would have no edge */
        canvas_fill(canvas, (struct rect){rect.x, rect.y - 1, rect.width, 1}, COLOR_LANE);
    if (row->type != ROW_LANE)
        return;
    paint_labels(painter, canvas, row, images.best, tag);
    paint_gaps(painter, canvas, rect, row->content.lane);
    if (tag.width > 0)
        paint_tag(painter, canvas, tag, ALIGN_RIGHT, COLOR_GRAVE, ending);
}
