#include "picture/image.h"

#include "picture/drawing.h"

enum { HATCH_PERIOD_PX = 6, HATCH_OPACITY = 120 };

#define WHOLE_SHARE 0.999F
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

/* The ink that fills a column; -1 if it is shared. */
static int sole_ink(const struct pixel_column *column)
{
    for (int ink = 0; ink < FILL_INKS; ink++)
        if (column->share[ink] >= WHOLE_SHARE)
            return ink;
    return -1;
}

/* Where two wide spans meet, a stack would look like a notch; the same ink is spread evenly. */
static bool fill_edge(const struct drawing *drawing, const struct track *track, int x)
{
    const float *share = track->columns[x].share;
    const int before = x > 0 ? sole_ink(&track->columns[x - 1]) : -1;

    if (before < 0 || x + 1 == drawing->image->grid.width || share[before] >= WHOLE_SHARE)
        return false;
    const int after = sole_ink(&track->columns[x + 1]);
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

    for (int ink = FILL_INKS - 1; ink >= STATE_PARALLEL && y > top; ink--) {
        float left = track->columns[x].share[ink] * height;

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
        blend_add(&blend, COLOR_LANE, 1 - blend.filled);
        *drawing_pixel(drawing, x, y - 1) = blend_take(&blend);
    }
}

static void hatch_preemption(const struct drawing *drawing)
{
    const struct track *bar = &drawing->tracks[BAR_TRACK];
    const struct grid grid = drawing->image->grid;
    const int period = HATCH_PERIOD_PX * drawing->shape.line_px;
    const int phase = (int)fmod(grid.first, period) + period;

    for (int x = 0; x < grid.width; x++) {
        const unsigned opacity = (unsigned)(MIN(drawing->columns->preempted[x], 1) * HATCH_OPACITY);

        for (int y = bar->y; opacity > 0 && y < bar->y + bar->height; y++) {
            uint32_t *pixel = drawing_pixel(drawing, x, y);

            if ((x + y + phase) % period < drawing->shape.line_px)
                *pixel = color_mix(*pixel, COLOR_LANE, opacity);
        }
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

static struct image *blank_image(struct grid grid, int height)
{
    struct image *image = g_atomic_rc_box_new0(struct image);
    size_t pixels = (size_t)grid.width * height;

    image->grid = grid;
    image->height = height;
    image->pixels = g_new(uint32_t, pixels);
    image->labels = g_array_new(FALSE, FALSE, sizeof(struct label));
    for (size_t i = 0; i < pixels; i++)
        image->pixels[i] = COLOR_LANE;
    return image;
}

struct image *image_new(const struct lens *lens, const struct row_content *row,
                        struct row_shape shape, struct grid grid)
{
    struct columns *columns = columns_new(lens, row, grid);
    struct drawing drawing = {
        .image = blank_image(grid, row_height(shape, row->bands)),
        .lens = lens,
        .row = row,
        .columns = columns,
        .shape = shape,
        .clear_lines = g_new0(uint64_t, grid.width),
    };

    for (unsigned ink = 0; ink < INK_COUNT; ink++)
        drawing.color[ink] = ink_color(lens->palette, ink);
    place_tracks(&drawing);
    boxes_nest(&drawing);
    for (int track = 0; track < columns->track_count; track++)
        for (int x = 0; x < grid.width; x++)
            if (!fill_edge(&drawing, &drawing.tracks[track], x))
                fill_column(&drawing, &drawing.tracks[track], x);
    if (shape.bar_px >= LEAST_MARKED_PX)
        hatch_preemption(&drawing);
    boxes_decorate(&drawing);
    lines_draw(&drawing);
    boxes_find_labels(&drawing);

    drawing.image->lines = g_steal_pointer(&columns->lines);
    for (int track = 0; track < columns->track_count; track++) {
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
    g_free(image->lines);
    g_array_unref(image->labels);
}

void image_unref(struct image *image)
{
    if (image)
        g_atomic_rc_box_release_full(image, image_clear);
}
