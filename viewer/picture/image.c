#include "picture/image.h"

#include <string.h>

#include "picture/drawing.h"

enum { HATCH_PERIOD_PX = 6, HATCH_OPACITY = 120, CROWDED_WAIT_OPACITY = 96 };

#define EDGE_SHARE 0.9F

/* A pixel that several inks share is their mix, so that 1% of the time gets 1% of the ink. */
struct blend {
    float red, green, blue, filled;
};

static void blend_add(struct blend *blend, uint32_t color, float amount)
{
    blend->red += (float)(color >> 16) * amount;
    blend->green += (float)(color >> 8 & 0xff) * amount;
    blend->blue += (float)(color & 0xff) * amount;
    blend->filled += amount;
}

static uint32_t blend_take(struct blend *blend)
{
    uint32_t color = (uint32_t)(blend->red + 0.5F) << 16 | (uint32_t)(blend->green + 0.5F) << 8 |
                     (uint32_t)(blend->blue + 0.5F);

    *blend = (struct blend){0};
    return color;
}

/* Where two wide spans meet, a stack would look like a notch; the same ink is spread evenly. */
static bool fill_edge(const struct drawing *drawing, const struct track *track, int x)
{
    const int before = x > 0 ? sole_ink(drawing, &track->shown[x - 1]) : -1;

    if (before < 0 || x + 1 == drawing->image->grid.width ||
        sole_ink(drawing, &track->shown[x]) == before)
        return false;
    const int after = sole_ink(drawing, &track->shown[x + 1]);
    struct pixel_column column = track->shown[x];
    const float *share = column.share;

    column.share[INK_BLANK] += column.share[STATE_SERIAL];
    if (after < 0 || after == before || share[before] + share[after] < EDGE_SHARE)
        return false;
    unsigned amount = (unsigned)(256 * share[after] / (share[before] + share[after]));

    drawing_fill(drawing, x, track->y + track->inset[x], track->y + track->height,
                 color_mix(drawing->color[before], drawing->color[after], amount));
    return true;
}

/* Stacks from the bottom up, which leaves the blank share at the top. */
static void fill_column(const struct drawing *drawing, const struct track *track, int x)
{
    const int top = track->y + track->inset[x];
    int y = track->y + track->height;
    const float height = (float)(y - top);
    struct blend blend = {0};

    for (int i = drawing->ink_count - 1; i >= 0 && y > top; i--) {
        const unsigned ink = drawing->inks[i];
        float left = track->shown[x].share[ink] * height;

        while (left > 0 && y > top) {
            if (blend.filled == 0 && left >= 1) {
                int whole = MIN((int)left, y - top);

                drawing_fill(drawing, x, y - whole, y, drawing->color[ink]);
                y -= whole;
                left -= (float)whole;
            } else if (left < 1 - blend.filled) {
                blend_add(&blend, drawing->color[ink], left);
                break;
            } else {
                left -= 1 - blend.filled;
                blend_add(&blend, drawing->color[ink], 1 - blend.filled);
                *drawing_pixel(drawing, x, --y) = blend_take(&blend);
            }
        }
    }
    if (blend.filled > 0 && y > top) {
        blend_add(&blend, drawing->color[INK_BLANK], 1 - blend.filled);
        *drawing_pixel(drawing, x, y - 1) = blend_take(&blend);
    }
}

static void hatch_preemption(const struct drawing *drawing, const struct track *track)
{
    const struct grid grid = drawing->image->grid;
    const int period = HATCH_PERIOD_PX * drawing->shape.line_px;
    const int phase = (int)fmod(grid.first, period) + period;

    for (int x = 0; x < grid.width; x++) {
        const unsigned opacity = (unsigned)(MIN(drawing->columns->preempted[x], 1) * HATCH_OPACITY);
        const int first = track->y + period - 1 - (x + track->y + phase) % period;

        for (int y = first; opacity > 0 && y < track->y + track->height + period; y += period)
            for (int row = MAX(y - drawing->shape.line_px + 1, track->y);
                 row <= MIN(y, track->y + track->height - 1); row++)
                if (*drawing_pixel(drawing, x, row) != drawing->color[INK_BLANK])
                    *drawing_pixel(drawing, x, row) =
                        color_mix(*drawing_pixel(drawing, x, row), COLOR_HATCH, opacity);
    }
}

static void place_tracks(struct drawing *drawing)
{
    const struct row_shape shape = drawing->shape;
    const int width = drawing->image->grid.width;

    for (int i = 0; i < drawing->columns->track_count; i++) {
        bool is_bar = i == BAR_TRACK;
        int gap = shape.band_px > 4 * shape.line_px ? shape.line_px : 0;

        drawing->tracks[i] = (struct track){
            .columns = drawing->columns->tracks[i],
            .y = (is_bar ? drawing->row->bands : i - 1) * shape.band_px,
            .height = is_bar ? shape.bar_px : shape.band_px - gap,
            .inset = g_new0(int, width),
            .owner = g_new0(const struct wide_box *, width),
        };
    }
}

/* Delays go on top of the work, so that the waits stay on the ground. */
static unsigned stacked_ink(int place)
{
    return (unsigned)(place + INK_KERNEL) % FILL_INKS;
}

static bool has_any(const float *shares, int count)
{
    for (int x = 0; x < count; x++)
        if (shares[x] > 0)
            return true;
    return false;
}

static void choose_inks(struct drawing *drawing)
{
    const struct columns *columns = drawing->columns;

    drawing->color = drawing->image->colors;
    for (int i = 0; i < FILL_INKS; i++) {
        const unsigned ink = stacked_ink(i);

        if (ink == INK_KERNEL    ? has_any(columns->in_kernel, columns->grid.width)
            : ink == INK_BLOCKED ? has_any(columns->asleep, columns->grid.width)
                                 : ink >= FIRST_VISIBLE_INK && columns->fill_inks >> ink & 1)
            drawing->inks[drawing->ink_count++] = ink;
    }
}

static struct image *blank_image(const struct color_rule *rule, struct grid grid, int height)
{
    struct image *image = g_atomic_rc_box_new0(struct image);
    size_t pixels = (size_t)grid.width * height;

    image->grid = grid;
    image->height = height;
    image->pixels = g_new(uint32_t, pixels);
    image->labels = g_array_new(FALSE, FALSE, sizeof(struct label));
    for (unsigned ink = 0; ink < INK_COUNT; ink++)
        image->colors[ink] = theme_color(rule->theme, ink_color(rule->palette, ink));
    for (int x = 0; x < grid.width; x++)
        image->pixels[x] = image->colors[INK_BLANK];
    for (int y = 1; y < height; y++)
        memcpy(&image->pixels[(size_t)y * grid.width], image->pixels,
               grid.width * sizeof *image->pixels);
    return image;
}

static void tone_down_waits(uint32_t *colors)
{
    colors[STATE_BARRIER] =
        color_mix(colors[INK_BLANK], colors[STATE_BARRIER], CROWDED_WAIT_OPACITY);
}

struct image *image_new(const struct color_rule *rule, const struct row_content *row,
                        struct row_shape shape, struct grid grid)
{
    struct columns *columns = columns_new(rule, row, grid);
    struct drawing drawing = {
        .image = blank_image(rule, grid, row_height(shape, row->bands)),
        .rule = rule,
        .row = row,
        .columns = columns,
        .shape = shape,
        .clear_lines = g_new0(uint64_t, grid.width),
    };

    if (shape.is_crowded)
        tone_down_waits(drawing.image->colors);
    choose_inks(&drawing);
    place_tracks(&drawing);
    shares_prepare(&drawing);
    boxes_nest(&drawing);
    for (int track = 0; track < columns->track_count; track++)
        for (int x = 0; x < grid.width; x++)
            if (!fill_edge(&drawing, &drawing.tracks[track], x))
                fill_column(&drawing, &drawing.tracks[track], x);
    for (int track = 0; track < columns->track_count; track++)
        if (drawing.tracks[track].height >= LEAST_MARKED_PX)
            hatch_preemption(&drawing, &drawing.tracks[track]);
    boxes_decorate(&drawing);
    lines_draw(&drawing);
    boxes_find_labels(&drawing);
    boxes_label_serial_code(&drawing);

    for (int track = 0; track < columns->track_count; track++) {
        g_free(drawing.tracks[track].shown);
        g_free(drawing.tracks[track].inset);
        g_free(drawing.tracks[track].owner);
    }
    g_free(drawing.clear_lines);
    columns_free(columns);
    return drawing.image;
}

struct image *image_ref(struct image *image)
{
    return image ? g_atomic_rc_box_acquire(image) : NULL;
}

static void image_clear(void *data)
{
    struct image *image = data;

    g_free(image->pixels);
    g_array_unref(image->labels);
}

void image_unref(struct image *image)
{
    if (image)
        g_atomic_rc_box_release_full(image, image_clear);
}
