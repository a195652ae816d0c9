#include "analysis/estimate/survey.h"

#include "analysis/replay/readings.h"
#include "trace/parallel.h"

static void column_free(struct column *column)
{
    g_free(column->whole_ns);
    g_free(column->surveyed_ns);
    g_free(column->excerpt_ns);
    g_free(column);
}

static void add_total(struct survey *survey, const struct lane *lane,
                      const struct site_total *total)
{
    struct column *column = survey_find(survey, total->kind, total->site);

    if (!column) {
        column = g_new(struct column, 1);
        *column = (struct column){{total->kind, total->site, .shortest_ns = INT64_MAX},
                                  .whole_ns = g_new0(double, lane->process->lanes->len),
                                  .surveyed_ns = g_new0(double, lane->process->lanes->len),
                                  .excerpt_ns = g_new0(double, survey->count),
                                  .index = survey->columns->len};
        g_ptr_array_add(survey->columns, column);
        id_table_insert(&survey->by_key, (uint64_t)total->site << KIND_BITS | total->kind, column);
    }
    column->whole.count = MIN(column->whole.count + total->count, (uint64_t)MAX_TIME);
    column->whole.total_ns = MIN(column->whole.total_ns + total->total_ns, 32 * MAX_TIME);
    if (total->longest_ns > 0)
        column->whole.shortest_ns = MIN(column->whole.shortest_ns, total->shortest_ns);
    column->whole.longest_ns = MAX(column->whole.longest_ns, total->longest_ns);
    column->primary_count += lane->role == ROLE_INITIAL ? total->count : 0;
    column->whole_ns[lane->number] = (double)total->total_ns;
}

static void *read_totals(size_t lane, void *context)
{
    const struct survey *survey = context;

    return lane_totals_timing(process_lane(survey->process, lane), RECURSION_ONCE);
}

static void add_totals(size_t index, void *result, void *context)
{
    struct survey *survey = context;
    const struct lane *lane = process_lane(survey->process, index);
    struct lane_totals *totals = result;

    for (unsigned i = 0; i < totals->sites->len; i++)
        add_total(survey, lane, &g_array_index(totals->sites, struct site_total, i));
    lane_totals_free(totals);
}

struct lane_column {
    int depth;
    int64_t since_ns;
    uint64_t count;
    double *excerpt_ns; /* NULL until it has some */
};

struct lane_excerpt {
    double backlog;
    bool has_dependent_tasks;
    bool has_flush;
    double preempted_ns;
};

/* Over one lane, beside the others. Of the survey it writes only its lane's own entries. */
struct pass {
    const struct survey *survey;
    const struct lane *lane;
    size_t begun; /* the excerpts that start no later than the event in hand */
    double backlog;
    bool has_dependent_tasks;
    int64_t read_at_ns; /* 0 while unknown */
    int64_t last_record_ns;
    struct lane_column *columns;
    struct lane_excerpt *excerpts;
};

ALWAYS_INLINE void pass_to(struct pass *pass, int64_t time_ns)
{
    const struct survey *survey = pass->survey;

    for (; pass->begun < survey->count && survey->excerpts[pass->begun].time.start_ns <= time_ns;
         pass->begun++)
        pass->excerpts[pass->begun] =
            (struct lane_excerpt){pass->backlog, pass->has_dependent_tasks};
}

/* Counts down through those that reach past a time: `for (i = pass->begun; earlier(...);)`. */
static bool earlier(const struct survey *survey, size_t *index, int64_t time_ns)
{
    return *index > 0 && survey->excerpts[--*index].time.end_ns > time_ns;
}

static void time_span(const struct pass *pass, const struct event *event)
{
    const struct survey *survey = pass->survey;
    const struct column *column = survey_find(survey, event->span->kind, event->span->site);

    if (!column)
        return;
    struct lane_column *own = &pass->columns[column->index];

    if (event->edge == EDGE_BEGIN) {
        own->count += !(event->span->flags & SPAN_BEGAN_EARLIER);
        if (own->depth++ == 0)
            own->since_ns = event->time_ns;
    } else if (--own->depth == 0) {
        if (!own->excerpt_ns)
            own->excerpt_ns = g_new0(double, survey->count);
        for (size_t i = pass->begun; earlier(survey, &i, own->since_ns);)
            own->excerpt_ns[i] += (double)interval_overlap_ns(
                survey->excerpts[i].time, (struct interval){own->since_ns, event->time_ns});
    }
}

static void share_reading(struct pass *pass, const struct span *stats)
{
    const struct survey *survey = pass->survey;
    const struct interval read = {pass->read_at_ns, stats->start};
    const struct reading_start start = {pass->read_at_ns, pass->last_record_ns};

    pass->read_at_ns = read.end_ns;
    for (size_t i = pass->begun; read.start_ns > 0 && earlier(survey, &i, read.start_ns);) {
        const struct excerpt *excerpt = &survey->excerpts[i];
        const struct partial_reading seen = reading_within(stats, start, excerpt->time);

        pass->excerpts[i].preempted_ns += seen.preempted_ns;
        if (read.end_ns >= excerpt->time.end_ns)
            excerpt->edges[pass->lane->number].next = seen;
        else if (read.start_ns < excerpt->time.start_ns)
            excerpt->edges[pass->lane->number].first = seen;
    }
}

static void take_event(struct pass *pass, const struct event *event)
{
    const struct span *span = event->span;
    uint64_t meters[METER_TIME] = {0};

    pass_to(pass, event->time_ns);
    event_count(event, meters);
    pass->backlog += (double)(int64_t)meters[METER_BACKLOG];
    pass->has_dependent_tasks |= meters[METER_DEPENDENT_TASKS] > 0;
    if (span->kind == KIND_FLUSH && event->edge == EDGE_END)
        for (size_t i = pass->begun; earlier(pass->survey, &i, span->start);)
            pass->excerpts[i].has_flush = true;
    if (span->kind == KIND_SCHED_STATS)
        share_reading(pass, span);
    else if (event->edge == EDGE_BEGIN || event->edge == EDGE_END)
        time_span(pass, event);
    if (!kind_has(span->kind, TRAIT_KERNEL))
        pass->last_record_ns = event->time_ns;
}

static void *pass_over(size_t index, void *context)
{
    const struct survey *survey = context;
    const struct lane *lane = process_lane(survey->process, index);
    struct pass *pass = g_new(struct pass, 1);
    g_autoptr(GArray) gaps = lane_gaps(lane);
    struct lane_cursor *cursor = lane_cursor_of_all_records(lane);
    unsigned next_gap = 0;

    *pass = (struct pass){survey, lane, .columns = g_new0(struct lane_column, survey->columns->len),
                          .excerpts = g_new(struct lane_excerpt, survey->count)};
    for (struct event event; lane_cursor_next(cursor, &event);) {
        for (; next_gap < gaps->len; next_gap++) {
            const struct lane_gap *gap = &g_array_index(gaps, struct lane_gap, next_gap);

            if (gap->time.end_ns > event.time_ns)
                break;
            pass_to(pass, gap->time.start_ns);
            pass->backlog += gap->totals.gain[METER_BACKLOG];
            pass->has_dependent_tasks |= gap->totals.gain[METER_DEPENDENT_TASKS] > 0;
            pass->read_at_ns = gap->read_at_ns;
            pass->last_record_ns = gap->time.end_ns;
        }
        take_event(pass, &event);
    }
    pass_to(pass, INT64_MAX);
    lane_cursor_free(cursor);
    return pass;
}

static void add_pass(size_t lane, void *result, void *context)
{
    struct survey *survey = context;
    g_autofree struct pass *pass = result;

    for (size_t i = 0; i < survey->count; i++) {
        struct excerpt *excerpt = &survey->excerpts[i];

        excerpt->backlog = (int)CLAMP(excerpt->backlog + pass->excerpts[i].backlog, -1e9, 1e9);
        excerpt->backlog_may_be_blocked |= pass->excerpts[i].has_dependent_tasks;
        survey->has_flush[i] |= pass->excerpts[i].has_flush;
        survey->preempted_ns[i] += pass->excerpts[i].preempted_ns;
    }
    for (size_t c = 0; c < survey->columns->len; c++) {
        struct column *column = survey_column(survey, c);
        const struct lane_column *own = &pass->columns[c];

        column->surveyed_count += own->count;
        for (size_t i = 0; own->excerpt_ns && i < survey->count; i++) {
            column->excerpt_ns[i] += own->excerpt_ns[i];
            column->surveyed_ns[lane] += own->excerpt_ns[i];
        }
        g_free(own->excerpt_ns);
    }
    g_free(pass->columns);
    g_free(pass->excerpts);
}

void survey_init(struct survey *survey, const struct process *process, GArray *excerpts)
{
    const size_t count = excerpts->len;

    *survey = (struct survey){process,
                              (struct excerpt *)g_array_free(excerpts, FALSE),
                              count,
                              g_ptr_array_new_with_free_func((GDestroyNotify)column_free),
                              .preempted_ns = g_new0(double, count),
                              g_new0(bool, count)};
    for (size_t i = 0; i < count; i++)
        survey->excerpts[i].edges = g_new0(struct lane_edges, process->lanes->len);
    parallel_in_order(&(struct ordered_work){process->lanes->len, read_totals, add_totals, survey});
    parallel_in_order(&(struct ordered_work){process->lanes->len, pass_over, add_pass, survey});
}

void survey_clear(struct survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        g_free(survey->excerpts[i].edges);
    g_free(survey->excerpts);
    g_free(survey->preempted_ns);
    g_free(survey->has_flush);
    id_table_clear(&survey->by_key, NULL);
    g_ptr_array_unref(survey->columns);
}

double column_rest_ns(const struct survey *survey, const struct column *column)
{
    double ns = 0;

    for (unsigned i = 0; i < survey->process->lanes->len; i++)
        ns += column->whole_ns[i] - column->surveyed_ns[i];
    return MAX(ns, 0);
}
