#include "index/piece.h"

#include "base/order.h"
#include "trace/dropped.h"

enum {
    RECORDS_PER_SHARE = 16, /* bounds the index's size on a lane with very many sites */
    FREE_SHARES = 8,
    DEEPEST_BOX = 128,
    LEAST_PREEMPTION_US = 100,
};

#define LEAST_PREEMPTED_SHARE 0.1

/* One situation in the summary being filled. */
struct pending {
    int64_t ns;
    uint32_t begun;
    bool listed;
    bool is_work; /* once listed */
};

struct builder {
    struct piece *piece;
    struct walk *walk;
    struct delay_meter meter;
    GArray *pending; /* struct pending, one per situation */
    GArray *listed;  /* uint32_t: the situations in this summary */
    int64_t usual_summary_ns;
    int64_t start_ns;
    int64_t previous_start_ns;
    uint32_t records;
    int64_t last_end_ns; /* from when a span that goes on has no later end */
};

ALWAYS_INLINE struct pending *pending_of(struct builder *builder, uint32_t situation)
{
    struct pending *pending = &g_array_index(builder->pending, struct pending, situation);

    if (UNLIKELY(!pending->listed)) {
        pending->listed = true;
        pending->is_work = situation_is_work(walk_situation(builder->walk, situation));
        g_array_append_val(builder->listed, situation);
    }
    return pending;
}

static void make_room_for_situations(struct builder *builder)
{
    g_array_set_size(builder->pending, builder->walk->situations->len);
    g_array_set_size(builder->piece->totals, builder->walk->situations->len);
}

static void close_summary(struct builder *builder, int64_t end_ns)
{
    struct piece *piece = builder->piece;
    struct summary summary = {builder->start_ns, piece->shares->len, builder->records};

    g_array_append_val(piece->summaries, summary);
    for (guint i = 0; i < builder->listed->len; i++) {
        uint32_t situation = g_array_index(builder->listed, uint32_t, i);
        struct pending *pending = &g_array_index(builder->pending, struct pending, situation);
        struct situation_total *total =
            &g_array_index(piece->totals, struct situation_total, situation);
        struct share share = {situation, pending->begun > 0, (float)pending->ns};

        g_array_append_val(piece->shares, share);
        total->ns += (double)pending->ns;
        total->begun += pending->begun;
        *pending = (struct pending){0};
    }
    g_array_set_size(builder->listed, 0);
    builder->previous_start_ns = builder->start_ns;
    builder->start_ns = end_ns;
    piece->records += builder->records;
    builder->records = 0;
}

/*
 * Events at one instant stay in one summary, so that a cursor over its range sees exactly its own.
 * That is why a long stretch leaves its first nanosecond to the summary before.
 */
ALWAYS_INLINE void add_stretch(struct builder *builder, uint32_t situation, int64_t from_ns,
                               int64_t to_ns)
{
    if (to_ns <= from_ns)
        return;
    if (pending_of(builder, situation)->is_work)
        builder->meter.work_ns += to_ns - from_ns;
    if (UNLIKELY(to_ns - from_ns > builder->usual_summary_ns)) {
        pending_of(builder, situation)->ns += 1;
        close_summary(builder, from_ns + 1);
        pending_of(builder, situation)->ns += to_ns - from_ns - 1;
        close_summary(builder, to_ns);
        return;
    }
    pending_of(builder, situation)->ns += to_ns - from_ns;
    if (UNLIKELY(builder->records >= SUMMARY_RECORDS ||
                 to_ns - builder->start_ns > 2 * builder->usual_summary_ns) &&
        builder->records + RECORDS_PER_SHARE * FREE_SHARES >=
            RECORDS_PER_SHARE * builder->listed->len)
        close_summary(builder, to_ns);
}

ALWAYS_INLINE void add_end(struct builder *builder, const struct step *step)
{
    const struct span *span = step->event.span;

    if ((span->flags & SPAN_GOES_ON) && step->event.time_ns < builder->last_end_ns)
        return;
    const double measure_ns = span_measure_ns(span->kind, span->start, step->event.time_ns,
                                              (int64_t)span->argument[1], step->leaf);

    if (measure_ns >= 0) {
        struct situation_total *total =
            &g_array_index(builder->piece->totals, struct situation_total, step->subject);

        measures_add(&total->instances, measure_ns);
        total->greatest_measure_ns = MAX(total->greatest_measure_ns, measure_ns);
    }
    if (UNLIKELY(span->start <= builder->previous_start_ns) && step->event.depth < DEEPEST_BOX &&
        span->kind != KIND_FORK) {
        struct box box = box_of_step(step);

        g_array_append_val(builder->piece->boxes, box);
    }
}

static void add_preemption(struct piece *piece, const struct step *step)
{
    const struct situation *during = piece_situation(piece, step->during);
    uint64_t preempted_us = step->event.span->sched_stats.preempted_us;
    int64_t end_ns = step->event.time_ns;

    if (preempted_us < LEAST_PREEMPTION_US)
        return;
    /* The gap may have begun in the piece before, but is at least as long as what it lost. */
    int64_t lost_ns = (int64_t)MIN(preempted_us, (uint64_t)end_ns / 1000) * 1000;
    int64_t start_ns = MIN(step->from_ns, end_ns - lost_ns);
    struct preemption preemption = {
        .start_ns = start_ns,
        .end_ns = end_ns,
        .share = (float)lost_ns / (float)MAX(end_ns - start_ns, 1),
        .at_work = situation_is_work(during),
        .is_shown = state_is_drawn(during->state) || during->named != NO_SITE,
    };

    if ((double)preemption.share >= LEAST_PREEMPTED_SHARE)
        g_array_append_val(piece->preemptions, preemption);
}

ALWAYS_INLINE void widen(struct id_range *range, uint64_t id)
{
    range->lowest = MIN(range->lowest, id);
    range->highest = MAX(range->highest, id);
}

void data_ids_add(struct data_ids *ids, int64_t id)
{
    if (!ids->any)
        ids->first = id;
    ids->several |= ids->first != id;
    ids->any = true;
}

ALWAYS_INLINE void add_start(struct piece *piece, const struct step *step)
{
    const struct span *span = step->event.span;

    if (span->kind == KIND_TASK)
        widen(&piece->tasks_run, span->task.id);
    else if (span->kind == KIND_TASK_CREATE)
        widen(&piece->tasks_created, span->task_create.id);
    else if (span->kind == KIND_USER && span->user.has_data)
        data_ids_add(&piece->data[hue_of_number(span->user.data)], span->user.data);
    else if (span->kind == KIND_SCHED_STATS)
        add_preemption(piece, step);
}

static GArray *array_of(size_t element_size)
{
    return g_array_new(FALSE, TRUE, (guint)element_size);
}

static struct piece *piece_new(GArray *situations)
{
    struct piece *piece = g_new0(struct piece, 1);

    piece->situations = g_array_ref(situations);
    piece->totals = array_of(sizeof(struct situation_total));
    piece->summaries = array_of(sizeof(struct summary));
    piece->shares = array_of(sizeof(struct share));
    piece->boxes = array_of(sizeof(struct box));
    piece->preemptions = array_of(sizeof(struct preemption));
    piece->tasks_created.lowest = piece->tasks_run.lowest = UINT64_MAX;
    return piece;
}

struct piece *piece_build(const struct lane *lane, struct interval range, int64_t usual_summary_ns,
                          bool ends_lane)
{
    struct walk *walk = walk_new(lane, range.start_ns, range.end_ns);
    struct builder builder = {
        .piece = piece_new(walk->situations),
        .walk = walk,
        .pending = array_of(sizeof(struct pending)),
        .listed = array_of(sizeof(uint32_t)),
        .usual_summary_ns = MAX(usual_summary_ns, 1),
        .start_ns = range.start_ns,
        .previous_start_ns = range.start_ns,
        .last_end_ns = ends_lane ? process_kept(lane->process, lane->process->dropped->len).start_ns
                                 : INT64_MAX,
    };

    delay_meter_init(&builder.meter, &builder.piece->delays, lane, range.start_ns);
    make_room_for_situations(&builder);
    for (struct step step; walk_next(walk, &step);) {
        if (UNLIKELY(builder.pending->len < walk->situations->len))
            make_room_for_situations(&builder);
        add_stretch(&builder, step.during, step.from_ns, step.event.time_ns);
        builder.records++;
        if (step.begins)
            pending_of(&builder, step.subject)->begun++;
        if (step.event.edge == EDGE_END)
            add_end(&builder, &step);
        else
            add_start(builder.piece, &step);
        if (UNLIKELY(kind_has(step.event.span->kind, TRAIT_KERNEL)))
            delay_meter_read(&builder.meter, &step,
                             situation_is_work(walk_situation(walk, step.during)));
    }
    add_stretch(&builder, walk->current, walk->time_ns, range.end_ns);
    if (builder.start_ns < range.end_ns || builder.piece->summaries->len == 0)
        close_summary(&builder, range.end_ns);
    close_summary(&builder, range.end_ns); /* the empty one that marks the end */

    delay_meter_finish(&builder.meter);
    g_array_unref(builder.pending);
    g_array_unref(builder.listed);
    walk_free(walk);
    return builder.piece;
}

void piece_free(struct piece *piece)
{
    if (!piece)
        return;
    g_array_unref(piece->situations);
    g_array_unref(piece->totals);
    g_array_unref(piece->summaries);
    g_array_unref(piece->shares);
    g_array_unref(piece->boxes);
    g_array_unref(piece->preemptions);
    g_array_unref(piece->delays.asleep);
    g_array_unref(piece->delays.in_kernel);
    g_free(piece);
}

size_t piece_find_summary(const struct piece *piece, int64_t time_ns)
{
    return FIRST_WHERE(i, piece_summary_count(piece) - 1,
                       piece_summary(piece, i + 1)->start_ns > time_ns);
}

uint64_t piece_records_in(const struct piece *piece, struct interval range)
{
    const size_t first = piece_find_summary(piece, range.start_ns);
    const size_t last = piece_find_summary(piece, range.end_ns);

    return piece->records * (last + 1 - first) / piece_summary_count(piece);
}
