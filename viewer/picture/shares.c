/* From the exact shares of a row's columns to those that are drawn. */
#include <string.h>

#include "picture/drawing.h"

/* A plain stretch is one that the eye can follow; a dense one lies between those. */
enum { LEAST_PLAIN_PX = 8, LEAST_DENSE_PX = 32, FEW_HUES = 4, LEAST_HUE_PX = 4 };

#define WHOLE_SHARE 0.999F
#define SLIGHT_SHARE 0.01F

int sole_ink(const struct drawing *drawing, const struct pixel_column *column)
{
    float inked = 0;

    for (int i = 0; i < drawing->ink_count; i++) {
        if (column->share[drawing->inks[i]] >= WHOLE_SHARE)
            return drawing->inks[i];
        inked += column->share[drawing->inks[i]];
    }
    return inked <= 1 - WHOLE_SHARE ? INK_BLANK : -1;
}

static void show_delays(const struct columns *columns, struct pixel_column *shown)
{
    for (int x = 0; x < columns->grid.width; x++) {
        const float work = columns_work(columns, x);
        const float asleep = MIN(columns->asleep[x], work);
        const float in_kernel = MIN(columns->in_kernel[x], work - asleep);

        if (asleep + in_kernel <= 0)
            continue;
        for (uint64_t inks = columns->work_inks; inks; inks &= inks - 1)
            shown[x].share[__builtin_ctzll(inks)] *= 1 - (asleep + in_kernel) / work;
        shown[x].share[INK_BLOCKED] = asleep;
        shown[x].share[INK_KERNEL] = in_kernel;
    }
}

/* A moving mean. The ends are mirrors, so each ink keeps its sum. */
static void blur(float *values, int count, int reach)
{
    g_autofree float *mirrored = g_new(float, count + 2 * reach);

    for (int i = -reach; i < count + reach; i++)
        mirrored[i + reach] = values[i < 0 ? -1 - i : i >= count ? 2 * count - 1 - i : i];
    for (int i = 0; i < count; i++) {
        float sum = 0;

        for (int near = 0; near <= 2 * reach; near++)
            sum += mirrored[i + near];
        values[i] = sum / (float)(2 * reach + 1);
    }
}

static void smooth(const struct drawing *drawing, struct pixel_column *shown, int count)
{
    g_autofree float *values = g_new0(float, count);

    for (int i = 0; i < drawing->ink_count; i++) {
        for (int x = 0; x < count; x++)
            values[x] = shown[x].share[drawing->inks[i]];
        for (int pass = 0; pass < 2; pass++)
            blur(values, count, SMOOTHING_PX / 2 * drawing->shape.line_px);
        for (int x = 0; x < count; x++)
            shown[x].share[drawing->inks[i]] = values[x];
    }
}

static bool look_alike(const struct drawing *drawing, const struct pixel_column *a,
                       const struct pixel_column *b)
{
    for (int i = 0; i < drawing->ink_count; i++)
        if (fabsf(a->share[drawing->inks[i]] - b->share[drawing->inks[i]]) > SLIGHT_SHARE)
            return false;
    return true;
}

/* Where spans are about as wide as pixels, their beat against the grid would be all there is to
 * see. */
static void smooth_dense_stretches(const struct drawing *drawing, const struct track *track)
{
    const int width = drawing->image->grid.width;
    const int scale = drawing->shape.line_px;
    int dense_from = 0;
    int mixed = 0;

    for (int from = 0, to = 1; from <= width; from = to++) {
        while (to < width && look_alike(drawing, &track->columns[from], &track->columns[to]))
            to++;
        if (from < width && to - from < LEAST_PLAIN_PX * scale) {
            mixed += sole_ink(drawing, &track->columns[from]) < 0 ? to - from : 0;
            continue;
        }
        if (from - dense_from >= LEAST_DENSE_PX * scale && 2 * mixed >= from - dense_from)
            smooth(drawing, track->shown + dense_from, from - dense_from);
        dense_from = to;
        mixed = 0;
    }
}

/* Many hues need some height each. Without that, they are better told apart side by side. */
static bool would_blend_to_grey(const struct drawing *drawing, const struct track *track)
{
    const int hues =
        __builtin_popcountll(drawing->columns->fill_inks >> INK_HUE & ((1U << HUES) - 1));

    return hues > FEW_HUES && track->height < hues * LEAST_HUE_PX * drawing->shape.line_px;
}

void shares_prepare(struct drawing *drawing)
{
    const int width = drawing->image->grid.width;

    for (int i = 0; i < drawing->columns->track_count; i++) {
        struct track *track = &drawing->tracks[i];

        track->shown = g_new(struct pixel_column, width);
        memcpy(track->shown, track->columns, (size_t)width * sizeof *track->shown);
        if (i == BAR_TRACK)
            show_delays(drawing->columns, track->shown);
        if (track->height > 0 && !would_blend_to_grey(drawing, track))
            smooth_dense_stretches(drawing, track);
    }
}
