#include "picture/columns.h"

#include <string.h>

#include "base/order.h"
#include "index/dropped.h"

/* Starting a cursor costs a block, so a narrow gap between wide summaries is decoded with them. */
enum { BRIDGED_SUMMARIES = 48 };

/* Preemption costs little in a wait, where it is the rule on a full machine. */
#define WAIT_HATCH 0.3

struct query {
    const struct color_rule *rule; /* NULL: only tell work from the rest */
    const struct row_content *row;
    struct columns *columns;
    struct interval range;
    double widest_summary_ns;
    double least_box_ns;
};

/* The inks of a piece's or a walk's situations, worked out as those appear. */
struct inking {
    const GArray *situations;
    GArray *inks;
};

static void ink_new_situations(const struct query *query, struct inking *inking)
{
    while (inking->inks->len < inking->situations->len) {
        const struct situation *situation =
            &g_array_index(inking->situations, struct situation, inking->inks->len);
        struct inks inks = {{situation_is_work(situation) ? INK_PLAIN : INK_BLANK}};

        if (query->rule)
            inks = color_rule_inks(query->rule, query->row, situation);
        for (int track = 0; track < query->columns->track_count; track++)
            query->columns->fill_inks |= UINT64_C(1) << inks.track[track];
        if (situation_is_work(situation) && inks.track[BAR_TRACK] != INK_BLANK &&
            inks.track[BAR_TRACK] != INK_DIMMED)
            query->columns->work_inks |= UINT64_C(1) << inks.track[BAR_TRACK];
        g_array_append_val(inking->inks, inks);
    }
}

static struct inking inking_new(const struct query *query, const GArray *situations)
{
    struct inking inking = {situations, g_array_new(FALSE, FALSE, sizeof(struct inks))};

    ink_new_situations(query, &inking);
    return inking;
}

ALWAYS_INLINE const struct inks *inks_of(const struct inking *inking, uint32_t situation)
{
    return &g_array_index(inking->inks, struct inks, situation);
}

ALWAYS_INLINE void add_share(struct columns *columns, int x, const struct inks *inks, double share)
{
    for (int track = 0; track < columns->track_count; track++)
        columns->tracks[track][x].share[inks->track[track]] += (float)share;
}

/* From and to are in columns; the inks take `density` of the time between. */
ALWAYS_INLINE void spread(struct columns *columns, double from, double to, const struct inks *inks,
                          double density)
{
    from = MAX(from, 0);
    to = MIN(to, columns->grid.width);
    if (from >= to)
        return;
    int x = (int)from;
    while (UNLIKELY(x + 1 < to)) {
        add_share(columns, x, inks, (x + 1 - from) * density);
        from = ++x;
    }
    add_share(columns, x, inks, (to - from) * density);
}

ALWAYS_INLINE void add_line(struct columns *columns, double x, const struct inks *inks)
{
    if (inks->line && x >= 0 && x <= columns->grid.width)
        columns->lines[MIN((int)x, columns->grid.width - 1)] |= UINT64_C(1) << inks->line;
}

static void add_box(const struct query *query, const struct inking *inking, const struct box *box)
{
    if (box->end_ns <= query->range.start_ns || box->start_ns >= query->range.end_ns)
        return;
    struct wide_box wide = {*box,
                            g_array_index(inking->situations, struct situation, box->situation),
                            *inks_of(inking, box->situation)};

    if (wide.situation.kind != KIND_FORK)
        g_array_append_val(query->columns->boxes, wide);
}

static void add_summary(const struct query *query, const struct piece *piece,
                        const struct inking *inking, size_t index)
{
    const struct summary *summary = piece_summary(piece, index);
    double from = grid_x(query->columns->grid, (double)summary[0].start_ns);
    double to = grid_x(query->columns->grid, (double)summary[1].start_ns);
    double per_ns = 1 / (double)MAX(summary[1].start_ns - summary[0].start_ns, 1);

    for (uint32_t i = summary[0].first_share; i < summary[1].first_share; i++) {
        struct share share = g_array_index(piece->shares, struct share, i);
        const struct inks *inks = inks_of(inking, share.situation);

        spread(query->columns, from, to, inks, (double)share.ns * per_ns);
        if (share.begins)
            add_line(query->columns, (from + to) / 2, inks);
    }
}

static void add_records(const struct query *query, int64_t from_ns, int64_t to_ns)
{
    struct columns *columns = query->columns;
    struct walk *walk = walk_new(query->row->lane->lane, from_ns, to_ns);
    struct inking inking = inking_new(query, walk->situations);
    const double per_ns = 1 / columns->grid.step_ns;
    double x = grid_x(columns->grid, (double)from_ns);

    for (struct step step; walk_next(walk, &step);) {
        const struct span *span = step.event.span;
        double next_x = (double)step.event.time_ns * per_ns - columns->grid.first;

        if (UNLIKELY(inking.inks->len < walk->situations->len))
            ink_new_situations(query, &inking);
        if (step.event.time_ns > step.from_ns)
            spread(columns, x, next_x, inks_of(&inking, step.during), 1);
        x = next_x;
        if (step.begins)
            add_line(columns, x, inks_of(&inking, step.subject));
        if (UNLIKELY((double)(step.event.time_ns - span->start) >= query->least_box_ns) &&
            step.event.edge == EDGE_END && !(span->flags & SPAN_GOES_ON)) {
            struct box box = box_of_step(&step);

            add_box(query, &inking, &box);
        }
    }
    if (to_ns > walk->time_ns)
        spread(columns, x, grid_x(columns->grid, (double)to_ns), inks_of(&inking, walk->current),
               1);
    g_array_unref(inking.inks);
    walk_free(walk);
}

static bool needs_records(const struct query *query, const struct piece *piece, size_t index)
{
    const struct summary *summary = piece_summary(piece, index);

    return summary->records > 0 &&
           interval_overlaps((struct interval){summary[0].start_ns, summary[1].start_ns},
                             query->range) &&
           (double)(summary[1].start_ns - summary[0].start_ns) > query->widest_summary_ns;
}

/*
 * A span that the index has no box for lies within two summaries, so decoding takes in one more
 * at each side.
 */
static void add_summaries(const struct query *query, const struct piece *piece,
                          const struct inking *inking)
{
    const size_t count = piece_summary_count(piece);
    size_t next = piece_find_summary(piece, query->range.start_ns);
    size_t end = MIN(piece_find_summary(piece, query->range.end_ns) + 2, count);

    next -= next > 0;
    while (next < end) {
        if (!needs_records(query, piece, next) &&
            (next + 1 == end || !needs_records(query, piece, next + 1))) {
            add_summary(query, piece, inking, next++);
            continue;
        }
        size_t last = next;
        for (size_t i = next; i < end && i <= last + BRIDGED_SUMMARIES; i++)
            if (needs_records(query, piece, i))
                last = i;
        last = MIN(last + 2, count);
        add_records(query, piece_summary(piece, next)->start_ns,
                    piece_summary(piece, last)->start_ns);
        next = last;
    }
}

static void add_preemptions(const struct query *query, const struct piece *piece)
{
    struct columns *columns = query->columns;

    for (guint i = 0; i < piece->preemptions->len; i++) {
        const struct preemption *gap = &g_array_index(piece->preemptions, struct preemption, i);

        if (!interval_overlaps((struct interval){gap->start_ns, gap->end_ns}, query->range))
            continue;
        double from = CLAMP(grid_x(columns->grid, (double)gap->start_ns), 0, columns->grid.width);
        double to = MIN(grid_x(columns->grid, (double)gap->end_ns), columns->grid.width);

        for (int x = (int)from; x < to; x++) {
            const double overlap = MIN(x + 1, to) - MAX(x, from);

            columns->preempted[x] += (float)(overlap * (gap->at_work ? 1 : WAIT_HATCH));
            columns->off_cpu[x] += gap->at_work ? (float)overlap * gap->share : 0;
        }
    }
}

float columns_work(const struct columns *columns, int x)
{
    float work = 0;

    for (uint64_t inks = columns->work_inks; inks; inks &= inks - 1)
        work += columns->tracks[BAR_TRACK][x].share[__builtin_ctzll(inks)];
    return work;
}

static bool is_shown_as_work(const struct query *query, const struct situation *situation)
{
    return !query->rule ||
           query->columns->work_inks >>
                   color_rule_inks(query->rule, query->row, situation).track[BAR_TRACK] &
               1;
}

/* Once the work is known. */
static void add_delays(const struct query *query, const struct piece *piece, const GArray *delays,
                       float *shares)
{
    const struct grid grid = query->columns->grid;

    for (guint i = delays_find(delays, query->range.start_ns); i < delays->len; i++) {
        const struct delay *delay = &g_array_index(delays, struct delay, i);
        const bool is_all_work = delay->situation != ANY_SITUATION;
        const double from = MAX(grid_x(grid, (double)delay->start_ns), 0);
        const double to = MIN(grid_x(grid, (double)delay->end_ns), grid.width);

        if (from >= grid.width)
            break;
        if (is_all_work && !is_shown_as_work(query, piece_situation(piece, delay->situation)))
            continue;
        for (int x = (int)from; x < to; x++)
            shares[x] += (float)(MIN(x + 1, to) - MAX(x, from)) * delay->share *
                         (is_all_work ? 1 : columns_work(query->columns, x));
    }
}

static void add_part_delays(const struct query *query, const struct part *part)
{
    const struct piece *piece = part_piece(part);

    if (!piece || part->range.end_ns <= query->range.start_ns)
        return;
    add_preemptions(query, piece);
    add_delays(query, piece, piece->delays.asleep, query->columns->asleep);
    add_delays(query, piece, piece->delays.in_kernel, query->columns->in_kernel);
}

static void add_part(const struct query *query, const struct part *part)
{
    const struct piece *piece = part_piece(part);

    if (!piece || part->range.end_ns <= query->range.start_ns)
        return;
    bool in_view = part->range.start_ns < query->range.end_ns;
    if (!in_view && !query->rule)
        return;
    struct inking inking = inking_new(query, piece->situations);

    if (in_view)
        add_summaries(query, piece, &inking);
    /* A later part has the ends of the spans and gaps that run on past the view. */
    for (guint i = 0; query->rule && i < piece->boxes->len; i++) {
        const struct box *box = &g_array_index(piece->boxes, struct box, i);

        if ((double)(box->end_ns - box->start_ns) >= query->least_box_ns)
            add_box(query, &inking, box);
    }
    g_array_unref(inking.inks);
}

/* The first that the kept stretches have, so that the legend has it too. */
static enum state mutex_wait_state(const struct color_rule *rule)
{
    for (enum state state = STATE_CRITICAL_WAIT;
         rule && rule->totals && state <= STATE_ORDERED_WAIT; state++)
        if (rule->totals->states >> state & 1)
            return state;
    return STATE_CRITICAL_WAIT;
}

/* Totals say what a thread did, but not where. */
static void add_coarse_totals(const struct query *query, struct interval time,
                              const struct coarse_totals *totals)
{
    static const uint8_t states[ACTIVITY_SAME] = {
        [ACTIVITY_WORK] = STATE_PARALLEL,     [ACTIVITY_RUNTIME] = STATE_FORK,
        [ACTIVITY_FLUSH] = STATE_FLUSH,       [ACTIVITY_BARRIER] = STATE_BARRIER,
        [ACTIVITY_TASKWAIT] = STATE_TASKWAIT, [ACTIVITY_MPI] = STATE_MPI,
        [ACTIVITY_MPI_WAIT] = STATE_MPI};
    const double from = grid_x(query->columns->grid, (double)time.start_ns);
    const double to = grid_x(query->columns->grid, (double)time.end_ns);
    g_autoptr(GArray) situations = g_array_new(FALSE, FALSE, sizeof(struct situation));
    struct situation situation = {NO_SITE, NO_SITE, NO_SITE, NO_SITE, -1, .data_hue = NO_HUE};

    for (int activity = 0; activity < ACTIVITY_SAME; activity++) {
        situation.state =
            activity == ACTIVITY_MUTEX ? mutex_wait_state(query->rule) : states[activity];
        situation.activity = activity;
        g_array_append_val(situations, situation);
    }
    situation.state = STATE_SERIAL;
    situation.activity = ACTIVITY_WORK;
    struct inking inking = inking_new(query, g_array_append_val(situations, situation));

    for (int activity = 0; activity < ACTIVITY_SAME; activity++)
        spread(query->columns, from, to, inks_of(&inking, activity),
               MIN((coarse_time_ns(totals, activity) -
                    (activity == ACTIVITY_WORK) * totals->serial_ns) /
                       (double)interval_ns(time),
                   1));
    /* The pieces have all of it as serial code. */
    if (lane_own_activity(query->row->lane->lane) == ACTIVITY_WORK)
        spread(query->columns, from, to, inks_of(&inking, ACTIVITY_SAME),
               MIN(totals->serial_ns / (double)interval_ns(time), 1) - 1);
    g_array_unref(inking.inks);
}

static void add_dropped(const struct query *query)
{
    const struct lane_index *lane = query->row->lane;
    const struct process *process = lane->lane->process;
    struct pixel_column *bar = query->columns->tracks[BAR_TRACK];

    for (size_t i = dropped_first_after(process, query->range.start_ns);
         i < process->dropped->len && process_dropped(process, i).start_ns < query->range.end_ns;
         i++)
        if (lane_dropped_totals(lane, i) && interval_ns(lane_dropped(lane, i)) > 0)
            add_coarse_totals(query, lane_dropped(lane, i), lane_dropped_totals(lane, i));
    for (int x = 0; process->dropped->len > 0 && x < query->columns->grid.width; x++)
        for (int ink = 0; ink < FILL_INKS; ink++)
            bar[x].share[ink] = MAX(bar[x].share[ink], 0);
}

/* A span that was open when recording paused must not bridge the gap. */
static void clear_pauses(struct columns *columns, const GArray *pauses)
{
    for (guint i = 0; i < pauses->len; i++) {
        struct interval pause = g_array_index(pauses, struct interval, i);
        int from = grid_column(columns->grid, pause.start_ns, 1) + 1;
        int to = grid_column(columns->grid, pause.end_ns, 1);

        for (int track = 0; from < to && track < columns->track_count; track++)
            memset(&columns->tracks[track][from], 0,
                   (size_t)(to - from) * sizeof(struct pixel_column));
    }
}

static int compare_boxes(const void *a, const void *b)
{
    const struct box *first = a;
    const struct box *second = b;

    if (first->depth != second->depth)
        return first->depth - second->depth;
    return COMPARE(first->start_ns, second->start_ns);
}

/* A box can come from both the index and the records. */
static void order_boxes(GArray *boxes)
{
    guint kept = 0;

    g_array_sort(boxes, compare_boxes);
    for (guint i = 0; i < boxes->len; i++) {
        const struct wide_box *box = &g_array_index(boxes, struct wide_box, i);

        if (kept == 0 || compare_boxes(box, &g_array_index(boxes, struct wide_box, kept - 1)) != 0)
            g_array_index(boxes, struct wide_box, kept++) = *box;
    }
    g_array_set_size(boxes, kept);
}

static struct columns *empty_columns(struct grid grid, int bands)
{
    struct columns *columns = g_new0(struct columns, 1);

    columns->grid = grid;
    columns->track_count = 1 + bands;
    for (int track = 0; track < columns->track_count; track++)
        columns->tracks[track] = g_new0(struct pixel_column, grid.width);
    columns->lines = g_new0(uint64_t, grid.width);
    columns->asleep = g_new0(float, grid.width);
    columns->in_kernel = g_new0(float, grid.width);
    columns->off_cpu = g_new0(float, grid.width);
    columns->preempted = g_new0(float, grid.width);
    columns->boxes = g_array_new(FALSE, FALSE, sizeof(struct wide_box));
    return columns;
}

static struct columns *run_query(const struct color_rule *rule, const struct row_content *row,
                                 struct grid grid, bool from_summaries)
{
    struct columns *columns = empty_columns(grid, row->bands);
    struct query query = {
        .rule = rule,
        .row = row,
        .columns = columns,
        .range = grid_range(grid),
        .widest_summary_ns = from_summaries ? HUGE_VAL : grid.step_ns,
        .least_box_ns = rule ? LEAST_BOX_PX * grid.step_ns : HUGE_VAL,
    };

    for (size_t i = 0; i < row->lane->part_count; i++)
        add_part(&query, &row->lane->parts[i]);
    add_dropped(&query);
    clear_pauses(columns, row->lane->lane->process->pauses);
    for (size_t i = 0; i < row->lane->part_count; i++)
        add_part_delays(&query, &row->lane->parts[i]);
    order_boxes(columns->boxes);
    return columns;
}

static void add_to_mean(struct columns *mean, const struct columns *one, float weight)
{
    mean->fill_inks |= one->fill_inks;
    mean->work_inks |= one->work_inks;
    for (int x = 0; x < mean->grid.width; x++) {
        for (uint64_t inks = one->fill_inks; inks; inks &= inks - 1)
            mean->tracks[BAR_TRACK][x].share[__builtin_ctzll(inks)] +=
                weight * one->tracks[BAR_TRACK][x].share[__builtin_ctzll(inks)];
        mean->asleep[x] += weight * one->asleep[x];
        mean->in_kernel[x] += weight * one->in_kernel[x];
        mean->preempted[x] += weight * one->preempted[x];
    }
}

static struct columns *mean_columns(const struct color_rule *rule, const struct row_content *row,
                                    struct grid grid)
{
    struct columns *mean = empty_columns(grid, 0);
    struct row_content member = *row;

    for (unsigned i = 0; i < row->members; i++) {
        member.lane = row->lane + (row->ids ? row->ids[i] - row->lane->id : i);
        struct columns *one = run_query(rule, &member, grid, false);

        add_to_mean(mean, one, 1 / (float)row->members);
        columns_free(one);
    }
    return mean;
}

struct columns *columns_new(const struct color_rule *rule, const struct row_content *row,
                            struct grid grid)
{
    return row->members > 0 ? mean_columns(rule, row, grid) : run_query(rule, row, grid, false);
}

void columns_free(struct columns *columns)
{
    for (int track = 0; track < columns->track_count; track++)
        g_free(columns->tracks[track]);
    g_free(columns->lines);
    g_free(columns->asleep);
    g_free(columns->in_kernel);
    g_free(columns->off_cpu);
    g_free(columns->preempted);
    g_array_unref(columns->boxes);
    g_free(columns);
}

void columns_add_work(const struct lane_index *lane, struct grid grid, bool from_summaries,
                      float *working)
{
    struct columns *columns =
        run_query(NULL, &(struct row_content){lane, NO_SITE}, grid, from_summaries);

    for (int x = 0; x < grid.width; x++)
        working[x] += fmaxf(columns_work(columns, x) - columns->asleep[x] - columns->in_kernel[x] -
                                columns->off_cpu[x],
                            0);
    columns_free(columns);
}
