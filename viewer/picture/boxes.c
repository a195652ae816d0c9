/* What only a span of some width can show: its parents, its edge, its marks and its name. */
#include "index/pick.h"
#include "picture/drawing.h"

enum { INSET_PX = 3, MARK_PX = 6, LEAST_LABEL_PX = 28, EDGE_OPACITY = 130 };

#define PLAIN_SHARE 0.9F

struct placement {
    int track; /* -1 if the row does not show the span */
    int from;  /* the columns that it covers for the most part; may lie just outside the image */
    int to;
};

static int track_of(const struct drawing *drawing, const struct wide_box *wide)
{
    if (wide->situation.kind != KIND_USER)
        return BAR_TRACK;
    for (int band = 0; band < drawing->row->bands; band++) {
        const struct site *site =
            color_rule_band_site(drawing->rule, drawing->row, &wide->situation, band);

        if (site && site->index == wide->situation.named)
            return 1 + band;
    }
    return -1;
}

static struct placement locate(const struct drawing *drawing, const struct wide_box *wide)
{
    const struct grid grid = drawing->image->grid;
    double from = round(grid_x(grid, (double)wide->box.start_ns));
    double to = round(grid_x(grid, (double)wide->box.end_ns));
    int track = track_of(drawing, wide);

    if (track >= 0 &&
        (wide->inks.track[track] < FIRST_VISIBLE_INK || drawing->tracks[track].height == 0))
        track = -1;
    return (struct placement){track, (int)CLAMP(from, -1, grid.width + 1),
                              (int)CLAMP(to, -1, grid.width + 1)};
}

/* Loops, chunks and the like take the colour of what is around them. */
static bool has_own_color(enum kind kind)
{
    return KIND_LOOKS[kind].bar != STATE_SAME || kind == KIND_USER;
}

/* A parallel region is the ground on which its barriers and the rest stand at full height. */
static bool shows_around(const struct wide_box *parent, const struct wide_box *child)
{
    return has_own_color(child->situation.kind) &&
           (parent->situation.state != STATE_PARALLEL || child->situation.kind == KIND_PARALLEL);
}

void boxes_nest(struct drawing *drawing)
{
    const GArray *boxes = drawing->columns->boxes;

    for (guint i = 0; i < boxes->len; i++) {
        const struct wide_box *wide = &g_array_index(boxes, struct wide_box, i);
        struct placement at = locate(drawing, wide);

        if (at.track < 0)
            continue;
        const struct track *track = &drawing->tracks[at.track];
        const int step = CLAMP(track->height / 10, 1, INSET_PX * drawing->shape.line_px);

        for (int x = MAX(at.from, 0); x < MIN(at.to, drawing->image->grid.width); x++) {
            const struct wide_box *parent = track->owner[x];
            int top = track->y + track->inset[x];

            if (parent && shows_around(parent, wide) &&
                track->inset[x] + step <= track->height * 2 / 5) {
                drawing_fill(drawing, x, top, top + step,
                             drawing->color[parent->inks.track[at.track]]);
                track->inset[x] += step;
            }
            track->owner[x] = wide;
        }
    }
}

static void draw_edge(const struct drawing *drawing, const struct track *track, int x)
{
    for (int y = track->y + track->inset[x]; y < track->y + track->height; y++) {
        uint32_t *pixel = drawing_pixel(drawing, x, y);

        *pixel = color_mix(*pixel, COLOR_HATCH, EDGE_OPACITY);
    }
}

/* A rule along the top, with a flag at the start. */
static void mark_outlier(const struct drawing *drawing, const struct track *track,
                         struct placement at)
{
    const int size = MIN(MARK_PX * drawing->shape.line_px, track->height / 2);
    const int rule = MIN(2 * drawing->shape.line_px, size);
    const int from = MAX(at.from, 0);

    for (int x = from; x < MIN(at.to, drawing->image->grid.width); x++)
        drawing_fill(drawing, x, track->y, track->y + MAX(rule + size - (x - from), rule),
                     COLOR_OUTLIER);
}

/* A torn edge. */
static void mark_unfinished(const struct drawing *drawing, const struct track *track,
                            struct placement at)
{
    const int tooth = MARK_PX * drawing->shape.line_px / 2;

    for (int y = 0; y < track->height; y++) {
        int depth = tooth + abs(y % (2 * tooth) - tooth);

        for (int x = MAX(MAX(at.to - depth, at.from), 0); x < at.to; x++)
            *drawing_pixel(drawing, x, track->y + y) = COLOR_UNFINISHED;
    }
}

static bool is_outlier(const struct drawing *drawing, const struct wide_box *wide)
{
    const struct situation *situation = &wide->situation;
    const struct box *box = &wide->box;
    const struct siblings siblings = {drawing->row->lane->run, situation->kind,
                                      situation_own_site(situation)};
    const double measure_ns =
        span_measure_ns(situation->kind, box->start_ns, box->end_ns, box->detail, box->leaf);

    return drawing->rule->totals &&
           trace_totals_outlier(drawing->rule->totals, siblings, measure_ns) > 0;
}

void boxes_decorate(const struct drawing *drawing)
{
    const GArray *boxes = drawing->columns->boxes;
    const int width = drawing->image->grid.width;

    for (guint i = 0; i < boxes->len; i++) {
        const struct wide_box *wide = &g_array_index(boxes, struct wide_box, i);
        const enum kind kind = wide->situation.kind;
        struct placement at = locate(drawing, wide);

        if (at.track < 0 || wide->inks.track[at.track] == INK_DIMMED)
            continue;
        const struct track *track = &drawing->tracks[at.track];

        if (at.from >= 0 && at.from < width && (kind == KIND_TASK || kind == KIND_USER))
            draw_edge(drawing, track, at.from);
        if (track->height >= LEAST_MARKED_PX && is_outlier(drawing, wide))
            mark_outlier(drawing, track, at);
        if ((wide->box.flags & SPAN_UNFINISHED) && at.to <= width)
            mark_unfinished(drawing, track, at);
    }
}

/* The ink that fills nearly all of a column; blank if there is none. */
static unsigned plain_ink(const struct drawing *drawing, int index, int x)
{
    const struct track *track = &drawing->tracks[index];

    if (!track->owner[x] || (index == BAR_TRACK && drawing->clear_lines[x]))
        return INK_BLANK;
    for (int i = 0; i < drawing->ink_count; i++)
        if (track->columns[x].share[drawing->inks[i]] >= PLAIN_SHARE)
            return drawing->inks[i];
    return INK_BLANK;
}

/* Delays may have covered the ink that a label is about. */
static uint32_t ground_of(const struct drawing *drawing, const struct track *track, int from,
                          int to)
{
    const struct pixel_column *column = &track->shown[MIN(from + LEAST_LABEL_PX, (from + to) / 2)];
    unsigned most = STATE_SERIAL;

    for (int i = 0; i < drawing->ink_count; i++)
        if (column->share[drawing->inks[i]] > column->share[most])
            most = drawing->inks[i];
    return drawing->color[most];
}

static void add_label(const struct drawing *drawing, int index, int from, int to, unsigned ink)
{
    const struct track *track = &drawing->tracks[index];
    const struct wide_box *wide = track->owner[from];
    struct label label = {
        .x = from,
        .width = to - from,
        .y = track->y + track->inset[from],
        .height = track->height - track->inset[from],
        .background = ground_of(drawing, track, from, to),
        .site = situation_own_site(&wide->situation),
        .kind = wide->situation.kind,
        .state = ink < STATE_COUNT ? ink : wide->situation.state,
        .detail = wide->box.detail,
        .has_data = situation_has_own_data(&wide->situation),
    };

    if (ink == INK_WAITING && label.state >= STATE_CRITICAL && label.state <= STATE_ORDERED)
        label.state = state_awaiting(label.state);
    /* Narrow children may fill a stretch of their parent, which is then not the one to name. */
    if (ink == wide->inks.track[index] || index != BAR_TRACK || kind_has(label.kind, TRAIT_MUTEX))
        g_array_append_val(drawing->image->labels, label);
}

void boxes_find_labels(const struct drawing *drawing)
{
    const int width = drawing->image->grid.width;

    for (int index = 0; index < drawing->columns->track_count; index++) {
        const struct track *track = &drawing->tracks[index];

        for (int from = 0, to = 1; from < width; from = to++) {
            unsigned ink = plain_ink(drawing, index, from);

            if (ink == INK_BLANK || ink == INK_DIMMED)
                continue;
            while (to < width && track->owner[to] == track->owner[from] &&
                   plain_ink(drawing, index, to) == ink)
                to++;
            if (to - from >= LEAST_LABEL_PX * drawing->shape.line_px)
                add_label(drawing, index, from, to, ink);
        }
    }
}

void boxes_label_serial_code(const struct drawing *drawing)
{
    const struct track *bar = &drawing->tracks[BAR_TRACK];
    const struct lane_index *lane = drawing->row->lane;
    const struct grid grid = drawing->image->grid;

    if (lane->lane->role != ROLE_INITIAL || drawing->row->members > 0 ||
        bar->height < LEAST_MARKED_PX)
        return;
    for (int from = 0, to = 0; from < grid.width; from = ++to) {
        while (to < grid.width && bar->columns[to].share[STATE_SERIAL] >= PLAIN_SHARE)
            to++;
        if (to - from < LEAST_LABEL_PX * drawing->shape.line_px)
            continue;
        const struct label label = {
            .x = from,
            .width = to - from,
            .y = bar->y,
            .height = bar->height,
            .background = ground_of(drawing, bar, from, to),
            .site = lane_next_construct(lane, (int64_t)grid_time(grid, to - 1)).situation.site,
            .state = STATE_SERIAL,
        };

        g_array_append_val(drawing->image->labels, label);
    }
}
