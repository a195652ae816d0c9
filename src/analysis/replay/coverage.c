#include "analysis/replay/coverage.h"

#include "base/order.h"
#include "trace/dropped.h"

static void add_gap(GArray *gaps, const struct process *process, int64_t start_ns, int64_t end_ns)
{
    struct interval gap = {MAX(start_ns, process->start_ns), MIN(end_ns, process->end_ns)};

    if (gap.start_ns < gap.end_ns)
        g_array_append_val(gaps, gap);
}

static GArray *find_gaps(const struct run *run, enum reach reach)
{
    GArray *gaps = g_array_new(FALSE, FALSE, sizeof(struct interval));

    for (size_t i = 0; i < run->processes->len; i++) {
        const struct process *process = run_process(run, i);

        if (reach == REACH_WINDOWS) {
            add_gap(gaps, process, process->start_ns, process->window.start_ns);
            add_gap(gaps, process, process->window.end_ns, process->end_ns);
        }
        for (size_t p = 0; p < process->pauses->len; p++) {
            struct interval pause = g_array_index(process->pauses, struct interval, p);

            add_gap(gaps, process, pause.start_ns, pause.end_ns);
        }
    }
    g_array_sort(gaps, intervals_by_start);
    return gaps;
}

static void add_piece(struct coverage *coverage, int64_t start_ns, int64_t end_ns)
{
    struct coverage_piece piece = {start_ns, end_ns, coverage->length_ns};

    if (start_ns >= end_ns)
        return;
    if (coverage->pieces->len == 0)
        coverage->range.start_ns = start_ns;
    coverage->range.end_ns = end_ns;
    coverage->length_ns += end_ns - start_ns;
    g_array_append_val(coverage->pieces, piece);
}

/* Totals do not say when, so they are of no use for a range or beside a pause. */
enum reach coverage_reach(const struct run *run, int64_t from_ns, int64_t to_ns)
{
    enum reach reach = REACH_WINDOWS;

    for (size_t i = 0; from_ns <= 0 && to_ns >= run->duration_ns && i < run->processes->len; i++) {
        const struct process *process = run_process(run, i);

        if (process->pauses->len > 0)
            return REACH_WINDOWS;
        if (interval_ns(process->window) == process->end_ns - process->start_ns)
            continue;
        if (process->totals_lost || process->damaged || process->dropped->len > 0)
            return REACH_WINDOWS;
        reach = REACH_TOTALS;
    }
    return reach;
}

void coverage_init(struct coverage *coverage, const struct run *run, int64_t from_ns, int64_t to_ns,
                   enum reach reach)
{
    g_autoptr(GArray) gaps = find_gaps(run, reach);
    int64_t at_ns = MAX(from_ns, 0);

    to_ns = MIN(to_ns, run->duration_ns);
    *coverage = (struct coverage){reach, g_array_new(FALSE, FALSE, sizeof(struct coverage_piece))};
    for (size_t i = 0; i < gaps->len; i++) {
        struct interval gap = g_array_index(gaps, struct interval, i);

        add_piece(coverage, at_ns, MIN(gap.start_ns, to_ns));
        at_ns = MAX(at_ns, gap.end_ns);
    }
    add_piece(coverage, at_ns, to_ns);
}

void coverage_clear(struct coverage *coverage)
{
    g_array_unref(coverage->pieces);
}

const struct coverage_piece *coverage_piece_at(const struct coverage *coverage, int64_t time_ns)
{
    const struct coverage_piece *pieces = (const void *)coverage->pieces->data;
    const size_t first = FIRST_WHERE(i, coverage->pieces->len, pieces[i].end_ns >= time_ns);

    return first < coverage->pieces->len ? &pieces[first] : NULL;
}

int64_t coverage_clock(const struct coverage *coverage, int64_t time_ns)
{
    const struct coverage_piece *piece = coverage_piece_at(coverage, time_ns);

    return piece ? piece->before_ns + MAX(time_ns - piece->start_ns, 0) : coverage->length_ns;
}

int64_t coverage_length_ns(const struct coverage *coverage, struct interval within)
{
    return coverage_clock(coverage, within.end_ns) - coverage_clock(coverage, within.start_ns);
}

int64_t coverage_timeline_ns(const struct coverage *coverage, const struct process *process)
{
    int64_t missing_ns =
        coverage_length_ns(coverage, (struct interval){process->start_ns, process->end_ns}) -
        coverage_length_ns(coverage, process->window);

    for (size_t i = 0; i < process->dropped->len; i++)
        missing_ns += coverage_length_ns(coverage, process_dropped(process, i));
    return coverage->length_ns - missing_ns;
}

int times_in_order(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;

    return COMPARE(first, second);
}

static void add_busy_times(const struct lane *lane, GArray *starts, GArray *ends)
{
    struct lane_cursor *cursor = lane_cursor_new(lane, 0, INT64_MAX);
    struct event event;
    int64_t start_ns = 0;
    int open = 0;

    while (lane_cursor_next(cursor, &event)) {
        if (span_floats(event.span))
            continue;
        if (event.edge == EDGE_BEGIN && open++ == 0)
            start_ns = event.time_ns;
        if (event.edge == EDGE_END && --open == 0 && start_ns < event.time_ns) {
            g_array_append_val(starts, start_ns);
            g_array_append_val(ends, event.time_ns);
        }
    }
    lane_cursor_free(cursor);
}

unsigned peak_threads(const struct run *run, size_t first, size_t count, enum helpers helpers)
{
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(int64_t));

    for (size_t i = first; i < first + count; i++) {
        const struct process *process = run_process(run, i);

        for (size_t l = 0; l < process->lanes->len; l++) {
            const struct lane *lane = process_lane(process, l);
            const bool is_helper = lane->role == ROLE_HELPER && helpers == WITH_HELPERS;
            /* Stand-ins for forks and barriers keep a thread busy outside its own spans. */
            const bool has_stand_ins = !process_can_see(process, CAPABILITY_FORKS);

            if ((lane_is_openmp(lane) || (is_helper && has_stand_ins)) &&
                lane->start_ns < lane->end_ns) {
                g_array_append_val(starts, lane->start_ns);
                g_array_append_val(ends, lane->end_ns);
            } else if (is_helper) {
                add_busy_times(lane, starts, ends);
            }
        }
    }
    g_array_sort(starts, times_in_order);
    g_array_sort(ends, times_in_order);

    unsigned peak = 0;
    unsigned ended = 0;
    for (unsigned i = 0; i < starts->len; i++) {
        while (g_array_index(ends, int64_t, ended) <= g_array_index(starts, int64_t, i))
            ended++;
        peak = MAX(peak, i + 1 - ended);
    }
    return peak;
}
