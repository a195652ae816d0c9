#include "export/rows.h"

#include "trace/cursor.h"

static struct row row_begin(const struct event *event, int cpu)
{
    return (struct row){.start_ns = event->time_ns, .depth = event->depth, .cpu = cpu};
}

static void row_end(struct row *row, const struct event *event)
{
    const struct span *span = event->span;

    row->span = span;
    row->details = span_details(span, event->lane->process);
    row->duration_ns = event->time_ns - row->start_ns;
    row->wait_ns = -1;
    if (span_has_wait(span, event->lane->process))
        row->wait_ns = CLAMP(span->mutex.acquired, row->start_ns, event->time_ns) - row->start_ns;
    row->cut = span_cut(span);
}

/* Mirrors the cursor's stack in `open`. True if the event completes `row`. */
static bool follow(GArray *open, const struct event *event, int cpu, struct row *row)
{
    switch (event->edge) {
    case EDGE_BEGIN:
        *row = row_begin(event, cpu);
        g_array_append_val(open, *row);
        return false;
    case EDGE_INSTANT:
        *row = row_begin(event, cpu);
        row->depth = (int)open->len;
        break;
    case EDGE_END:
        *row = g_array_index(open, struct row, event->depth);
        g_array_remove_index(open, event->depth);
        break;
    default:
        return false;
    }
    row_end(row, event);
    return true;
}

bool rows_read(const struct export_job *job, const struct lane *lane,
               bool (*write)(const struct row *row, void *context), void *context)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(struct row));
    struct lane_cursor *cursor = lane_cursor_new(lane, job->from_ns, job->to_ns);
    struct event event;
    int64_t now_ns = 0;
    bool ok = true;

    while (ok && lane_cursor_next(cursor, &event)) {
        struct row row;

        if (open->len > 0)
            g_array_index(open, struct row, open->len - 1).self_ns += event.time_ns - now_ns;
        now_ns = event.time_ns;
        if (follow(open, &event, lane_cursor_cpu(cursor), &row) && kind_is_exported(row.span->kind))
            ok = write(&row, context) && !*job->stop;
    }
    lane_cursor_free(cursor);
    return ok;
}
