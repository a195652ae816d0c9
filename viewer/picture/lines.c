/*
 * An event line crosses the bar only where it stands apart from others of its kind. Denser lines,
 * and states too thin to see in the bar, become ticks in the strip below, so the bar's shares stay
 * true and nothing goes unseen.
 */
#include "picture/drawing.h"

enum { LINE_SPACING_PX = 7, RARE_PERCENT = 2 };

#define LEAST_TICKED_DELAY 0.25F

static uint64_t bit(unsigned ink)
{
    return UINT64_C(1) << ink;
}

/* As in the Site View, where a region may be a few pixels wide and have blanks around it. */
static bool would_cover_its_span(const struct drawing *drawing, int x)
{
    const struct pixel_column *columns = drawing->tracks[BAR_TRACK].columns;
    const int reach = LINE_SPACING_PX * drawing->shape.line_px;
    float inked = 0;

    for (int near = MAX(x - reach, 0); near <= MIN(x + reach, drawing->image->grid.width - 1);
         near++)
        for (int i = 0; i < drawing->ink_count; i++)
            inked += columns[near].share[drawing->inks[i]];
    return inked > 0 && inked < (float)reach - 1 && !(drawing->columns->lines[x] & bit(INK_MARK));
}

static void find_clear_lines(struct drawing *drawing)
{
    const uint64_t *lines = drawing->columns->lines;
    const int width = drawing->image->grid.width;
    const int reach = LINE_SPACING_PX * drawing->shape.line_px;

    for (int x = 0; x < width; x++) {
        uint64_t clear = lines[x];

        for (int near = MAX(x - reach, 0); clear && near <= MIN(x + reach, width - 1); near++)
            if (near != x)
                clear &= ~lines[near];
        drawing->clear_lines[x] = clear && would_cover_its_span(drawing, x) ? 0 : clear;
    }
}

/* The edge of a wide span is thin too, but its neighbour shows it. Every region has a fork. */
static void add_thin_inks(const struct drawing *drawing, const struct track *track, uint64_t *ticks)
{
    const int width = drawing->image->grid.width;
    const float pixel = 1 / (float)MAX(track->height, 1);

    for (int x = 0; x < width; x++) {
        const float *share = track->columns[x].share;
        const float *before = track->columns[MAX(x - 1, 0)].share;
        const float *after = track->columns[MIN(x + 1, width - 1)].share;

        for (int i = 0; i < drawing->ink_count; i++) {
            const unsigned ink = drawing->inks[i];

            if (ink != INK_DIMMED && ink != STATE_FORK && share[ink] > 0 && share[ink] < pixel &&
                before[ink] < pixel && after[ink] < pixel)
                ticks[x] |= bit(ink);
        }
    }
}

/* A row of named regions alone has no bar for them. */
static void add_delays(const struct columns *columns, uint64_t *ticks)
{
    for (int x = 0; x < columns->grid.width; x++)
        ticks[x] |= (columns->asleep[x] >= LEAST_TICKED_DELAY ? bit(INK_BLOCKED) : 0) |
                    (columns->in_kernel[x] >= LEAST_TICKED_DELAY ? bit(INK_KERNEL) : 0);
}

/* Divides a column among inks; with too little room the later ones win. */
static void fill_inks(const struct drawing *drawing, int x, int top, int height, uint64_t inks)
{
    const int count = inks ? __builtin_popcountll(inks) : 0;
    const int right = MIN(x + drawing->shape.line_px, drawing->image->grid.width);

    for (int i = 0; inks; i++, inks &= inks - 1)
        for (int column = x; column < right; column++)
            drawing_fill(drawing, column, top + height * i / count, top + height * (i + 1) / count,
                         drawing->color[__builtin_ctzll(inks)]);
}

/* Those of one column stand side by side, as a loop's and its first chunk's always do. */
static void draw_clear_lines(const struct drawing *drawing, int x)
{
    const int top = drawing->shape.bar_px > 0 ? drawing->tracks[BAR_TRACK].y : 0;

    for (uint64_t inks = drawing->clear_lines[x]; inks; inks &= inks - 1) {
        fill_inks(drawing, x, top, drawing->image->height - top, bit(__builtin_ctzll(inks)));
        x += drawing->shape.line_px;
    }
}

static uint64_t find_rare_inks(const uint64_t *ticks, int width)
{
    int count[INK_COUNT] = {0};
    uint64_t rare = 0;

    for (int x = 0; x < width; x++)
        for (uint64_t inks = ticks[x]; inks; inks &= inks - 1)
            count[__builtin_ctzll(inks)]++;
    for (unsigned ink = 0; ink < INK_COUNT; ink++)
        if (count[ink] * 100 <= width * RARE_PERCENT)
            rare |= bit(ink);
    return rare;
}

void lines_draw(struct drawing *drawing)
{
    const int width = drawing->image->grid.width;
    const struct row_shape shape = drawing->shape;
    const int strip_y = drawing->image->height - shape.strip_px;
    const int strip_gap = shape.strip_px >= 4 * shape.line_px ? shape.line_px : 0;
    g_autofree uint64_t *ticks = g_new0(uint64_t, width);

    find_clear_lines(drawing);
    for (int x = 0; x < width; x++)
        ticks[x] = drawing->columns->lines[x] & ~drawing->clear_lines[x];
    for (int track = 0; track < drawing->columns->track_count; track++)
        add_thin_inks(drawing, &drawing->tracks[track], ticks);
    if (shape.bar_px == 0)
        add_delays(drawing->columns, ticks);

    const uint64_t rare = find_rare_inks(ticks, width);
    /* Common ticks on thin lanes would run together into stripes. */
    for (int x = 0; x < width && !shape.is_crowded && drawing->row->members == 0; x++)
        fill_inks(drawing, x, strip_y + strip_gap, shape.strip_px - strip_gap, ticks[x]);
    for (int x = 0; x < width; x++)
        fill_inks(drawing, x, strip_y, shape.strip_px, ticks[x] & rare);
    for (int x = 0; x < width; x++)
        draw_clear_lines(drawing, x);
}
