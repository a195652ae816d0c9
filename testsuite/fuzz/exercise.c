#include "exercise.h"

#include "analysis/report.h"
#include "analysis/summary/summary.h"
#include "present/html/documents.h"
#include "present/report/pages.h"
#include "trace/merge.h"

static void read_events(const struct run *run, int64_t from_ns, int64_t to_ns)
{
    struct merge *merge = merge_run(run, from_ns, to_ns);
    int64_t last_ns = from_ns;
    int64_t open = 0;

    for (struct event event; merge_next(merge, &event); last_ns = event.time_ns) {
        g_assert_true(event.time_ns >= last_ns && event.time_ns <= MIN(to_ns, run->duration_ns));
        g_assert_true(event.span->start <= event.time_ns);
        g_assert_true(event.span->site < run->trace->sites->len);
        open += (event.edge == EDGE_BEGIN) - (event.edge == EDGE_END);
    }
    g_assert_true(open == 0);
    merge_free(merge);
}

static void analyse(const struct run *run)
{
    struct activity_grid *grid = activity_grid_new(run, (struct interval){0, INT64_MAX});
    const struct report_options options = {.to_ns = INT64_MAX,
                                           .delays = activity_grid_observer(grid)};
    struct report *report = report_new(run, &options, NULL);
    int64_t sum_ns = 0;

    summary_free(summary_new(run, RECURSION_AS_STORED));
    activity_grid_fill(grid, report ? report->calls : NULL);
    if (report)
        g_free(report_html(report, grid));
    activity_grid_free(grid);
    if (!report)
        return;
    for (int i = 0; i < CLASS_COUNT; i++)
        sum_ns += report->time_ns[i];
    g_assert_true(sum_ns == report->covered_ns * report->threads);
    json_object_put(report_json(report, report->sites));
    report_free(report);
}

void exercise(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    struct trace *trace = trace_open_bytes("input", bytes, NULL);

    for (unsigned i = 0; trace && i < trace->runs->len; i++) {
        const struct run *run = trace_run(trace, i);

        read_events(run, 0, INT64_MAX);
        analyse(run);
        process_settle_holds(run_process(run, 0), NULL, NULL);
        read_events(run, run->duration_ns / 2, run->duration_ns);
    }
    trace_free(trace);
}
