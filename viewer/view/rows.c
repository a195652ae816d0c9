#include "view/rows.h"

#include <string.h>

#include "base/order.h"
#include "trace/text.h"

/* A lane's pitch is its height, less its bands, plus the gap to the next. */
enum {
    HEADING_PX = 24,
    SQUEEZED_HEADING_PX = 16,
    SQUEEZED_PITCH_PX = 2,
    THINNEST_PITCH_PX = 4,
    LEAST_PITCH_PX = 16,
    MOST_PITCH_PX = 80,
    TALLEST_PITCH_PX = 160,
    MOST_BAND_PX = 18,
    MOST_SUMMARY_PX = 48,
    LEAST_CROWD = 32,     /* rows */
    UNFOLDED_ROWS = 8192, /* sites after so many rows start folded */
};

#define TALLER_STEP 1.25

struct builder {
    const struct row_plan *plan;
    GArray *rows;
};

struct sortable {
    const struct lane_index *lane;
    unsigned process; /* the id of its first lane */
    char *name_key;
    double work_ns;
};

static int64_t group_key(enum row_type type, unsigned run, uint32_t number)
{
    return (int64_t)type << 60 | (int64_t)run << 32 | number;
}

int64_t run_group(unsigned run)
{
    return group_key(ROW_RUN, run, 0);
}

bool group_is_run(int64_t group)
{
    return group >> 60 == ROW_RUN;
}

static int compare_lanes(const void *a, const void *b, void *data)
{
    const struct sortable *first = a;
    const struct sortable *second = b;
    const enum sort sort = *(const enum sort *)data;
    int order = 0;

    if (first->process != second->process)
        return COMPARE(first->process, second->process);
    if (sort == SORT_NAME)
        order = strcmp(first->name_key, second->name_key);
    if (sort == SORT_NAME_DOWN)
        order = strcmp(second->name_key, first->name_key);
    if (sort == SORT_WORK)
        order = COMPARE(second->work_ns, first->work_ns);
    return order ? order : COMPARE(first->lane->id, second->lane->id);
}

static char *name_key(const char *name)
{
    g_autofree char *printable = text_printable(name);
    g_autofree char *folded = g_utf8_casefold(printable, -1);

    return g_utf8_collate_key_for_filename(folded, -1); /* puts 2 before 10 */
}

static void add_lane(struct builder *builder, const struct lane_index *lane, uint32_t site)
{
    const struct trace_totals *totals = builder->plan->totals;
    struct row row = {ROW_LANE, .content = {lane, site}};

    if (site != NO_SITE)
        row.content.bands = totals->sites[site].heads == KIND_USER;
    else if (totals)
        row.content.bands = (int)MIN(totals->lanes[lane->id].named_depth, MAX_BANDS);
    g_array_append_val(builder->rows, row);
}

/* Sorts within each process. */
static void add_lanes(struct builder *builder, const unsigned *ids, size_t count, uint32_t site)
{
    const struct row_plan *plan = builder->plan;
    g_autoptr(GArray) lanes = g_array_sized_new(FALSE, FALSE, sizeof(struct sortable), count);
    enum sort sort = plan->sort;

    for (size_t i = 0; i < count; i++) {
        const struct lane_index *lane = &plan->index->lanes[ids[i]];
        struct sortable sortable = {lane, plan->mingles ? 0 : lane->id - lane->lane->number};

        if (sort == SORT_NAME || sort == SORT_NAME_DOWN)
            sortable.name_key = name_key(lane->lane->name);
        if (plan->totals)
            sortable.work_ns = plan->totals->lanes[lane->id].work_ns;
        g_array_append_val(lanes, sortable);
    }
    g_array_sort_with_data(lanes, compare_lanes, &sort);
    for (size_t i = 0; i < count; i++) {
        add_lane(builder, g_array_index(lanes, struct sortable, i).lane, site);
        g_free(g_array_index(lanes, struct sortable, i).name_key);
    }
}

static void add_lanes_from(struct builder *builder, const struct lane_index *first, unsigned count)
{
    g_autofree unsigned *ids = g_new(unsigned, count);

    for (unsigned i = 0; i < count; i++)
        ids[i] = first->id + i;
    add_lanes(builder, ids, count, NO_SITE);
}

/* Returns whether its members are shown. */
static bool add_heading(struct builder *builder, struct row heading)
{
    heading.folded ^= g_hash_table_contains(builder->plan->toggled, &heading.group);
    if (heading.folded && heading.type != ROW_RUN)
        heading.content.members = heading.members;
    g_array_append_val(builder->rows, heading);
    return !heading.folded;
}

static void add_processes(struct builder *builder, const struct run *run)
{
    const struct index *index = builder->plan->index;
    const bool folds = builder->plan->folds_all;

    for (guint p = 0; p < run->processes->len; p++) {
        const struct process *process = run_process(run, p);
        const guint count = process->lanes->len;

        if (count == 0)
            continue;
        const struct lane_index *first = index_lane(index, process_lane(process, 0));
        struct row heading = {ROW_PROCESS, .content = {first, NO_SITE},
                              .group = group_key(ROW_PROCESS, first->run, p), .members = count,
                              .folded = folds};

        if ((run->processes->len > 1 || process->rank >= 0 || folds) &&
            !add_heading(builder, heading))
            continue;
        add_lanes_from(builder, first, count);
    }
}

static int compare_sites(const void *a, const void *b)
{
    double first = (*(struct site_sums *const *)a)->inclusive_ns;
    double second = (*(struct site_sums *const *)b)->inclusive_ns;

    return COMPARE(second, first);
}

static void add_site(struct builder *builder, const struct site_sums *site, unsigned run)
{
    const struct lane_index *lanes = builder->plan->index->lanes;
    const unsigned *ids = (const unsigned *)site->lanes->data;
    guint from = 0;

    while (from < site->lanes->len && lanes[ids[from]].run < run)
        from++;
    guint to = from;
    while (to < site->lanes->len && lanes[ids[to]].run == run)
        to++;
    if (from == to)
        return;
    struct row heading = {
        ROW_SITE,
        .content = {&lanes[ids[from]], site->site, .ids = ids + from},
        .group = group_key(ROW_SITE, run, site->site),
        .members = to - from,
        .folded = builder->plan->folds_all || builder->rows->len > UNFOLDED_ROWS,
    };
    if (add_heading(builder, heading))
        add_lanes(builder, ids + from, to - from, site->site);
}

static void add_sites(struct builder *builder, unsigned run)
{
    const struct trace_totals *totals = builder->plan->totals;
    g_autoptr(GPtrArray) sites = g_ptr_array_new();

    for (size_t i = 0; totals && i < totals->site_count; i++)
        if (totals->sites[i].lanes)
            g_ptr_array_add(sites, &totals->sites[i]);
    g_ptr_array_sort(sites, compare_sites);
    for (guint i = 0; i < sites->len; i++)
        add_site(builder, g_ptr_array_index(sites, i), run);
}

static void add_runs(struct builder *builder)
{
    const struct index *index = builder->plan->index;

    for (size_t from = 0, to = 0; from < index->lane_count; from = to) {
        const struct lane_index *first = &index->lanes[from];

        while (to < index->lane_count && index->lanes[to].run == first->run)
            to++;
        struct row heading = {ROW_RUN, .content = {first, NO_SITE}, .group = run_group(first->run),
                              .members = (unsigned)(to - from)};

        if (index->trace->runs->len > 1 && !add_heading(builder, heading))
            continue;
        if (builder->plan->arrangement == VIEW_SITES)
            add_sites(builder, first->run);
        else if (builder->plan->mingles && !builder->plan->folds_all)
            add_lanes_from(builder, first, heading.members);
        else
            add_processes(builder, first->lane->process->run);
    }
}

static int scaled(const struct row_plan *plan, int px)
{
    return (int)lround(px * plan->scale);
}

static void size_lane(const struct row_plan *plan, int pitch_px, struct row *row)
{
    const bool has_bar =
        row->content.bands == 0 || plan->totals->lanes[row->content.lane->id].has_bar;
    const int gap_px = MIN((pitch_px + 7) / 12, scaled(plan, 6));
    struct row_shape *shape = &row->shape;

    shape->line_px = MAX((int)plan->scale, 1);
    shape->strip_px = pitch_px < THINNEST_PITCH_PX ? 0 : MIN((pitch_px + 1) / 5, scaled(plan, 7));
    shape->bar_px = has_bar ? pitch_px - gap_px - shape->strip_px : 0;
    shape->band_px = CLAMP(pitch_px * (has_bar ? 3 : 5) / 5, 1, scaled(plan, MOST_BAND_PX));
    row->height = row_height(*shape, row->content.bands) + gap_px;
}

static int size_rows(const struct row_plan *plan, int pitch_px, GArray *rows)
{
    const bool tight = plan->squeeze && pitch_px < scaled(plan, LEAST_PITCH_PX);
    const int summary_px =
        CLAMP(pitch_px, scaled(plan, SQUEEZED_HEADING_PX), scaled(plan, MOST_SUMMARY_PX));
    int y = 0;

    for (guint i = 0; i < rows->len; i++) {
        struct row *row = &g_array_index(rows, struct row, i);

        row->y = y;
        if (row->type == ROW_LANE)
            size_lane(plan, pitch_px, row);
        else if (row_has_image(row))
            size_lane(plan, summary_px, row);
        else
            row->height = scaled(plan, tight ? SQUEEZED_HEADING_PX : HEADING_PX);
        row->shape.is_crowded = row->type == ROW_LANE && row->content.site == NO_SITE &&
                                rows->len >= LEAST_CROWD &&
                                pitch_px <= scaled(plan, LEAST_PITCH_PX);
        y += row->height;
    }
    return y;
}

GArray *rows_new(const struct row_plan *plan)
{
    struct builder builder = {plan, g_array_new(FALSE, FALSE, sizeof(struct row))};
    const int least_px = plan->squeeze ? SQUEEZED_PITCH_PX : scaled(plan, LEAST_PITCH_PX);
    int pitch_px = scaled(plan, MOST_PITCH_PX);

    add_runs(&builder);
    while (size_rows(plan, pitch_px, builder.rows) > plan->available_px && pitch_px > least_px)
        pitch_px--;
    if (plan->taller_steps != 0) {
        double wanted_px = pitch_px * pow(TALLER_STEP, plan->taller_steps);

        size_rows(plan, (int)CLAMP(wanted_px, THINNEST_PITCH_PX, scaled(plan, TALLEST_PITCH_PX)),
                  builder.rows);
    }
    return builder.rows;
}

int rows_height(const GArray *rows)
{
    const struct row *last = rows->len > 0 ? rows_at(rows, rows->len - 1) : NULL;

    return last ? last->y + last->height : 0;
}

size_t rows_find(const GArray *rows, int y)
{
    return FIRST_WHERE(i, rows->len, rows_at(rows, i)->y + rows_at(rows, i)->height > y);
}

const struct row *rows_find_lane(const GArray *rows, const struct lane_index *lane,
                                 const uint32_t *sites, size_t site_count)
{
    const struct row *best = NULL;
    size_t best_rank = SIZE_MAX;

    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = rows_at(rows, i);
        size_t rank = 0;

        if (row->type != ROW_LANE || row->content.lane != lane)
            continue;
        while (rank < site_count && sites[rank] != row->content.site)
            rank++;
        if (rank < best_rank) {
            best = row;
            best_rank = rank;
        }
    }
    return best;
}

static bool heading_covers(const struct row *heading, const struct pick *pick)
{
    if (heading->content.lane->run != pick->lane->run)
        return false;
    if (heading->type == ROW_PROCESS)
        return heading->content.lane->lane->process == pick->lane->lane->process;
    return heading->type == ROW_RUN || pick_involves(pick, heading->content.site);
}

const struct row *rows_find_fold(const GArray *rows, const struct pick *pick)
{
    for (guint i = 0; i < rows->len; i++)
        if (rows_at(rows, i)->folded && heading_covers(rows_at(rows, i), pick))
            return rows_at(rows, i);
    return NULL;
}
