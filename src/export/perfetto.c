/*
 * Trace Event JSON. Perfetto knows a thread by its id alone, and ids repeat between hosts and over
 * time. So tracks are numbered from 1, and a process has the number of its first.
 */
#include <math.h>
#include <string.h>

#include "analysis/activity_grid.h"
#include "export/export.h"
#include "export/lanes.h"
#include "export/perfetto_events.h"
#include "export/perfetto_flows.h"
#include "export/perfetto_size.h"
#include "export/stack_rows.h"
#include "export/stream.h"
#include "trace/text.h"

#define METADATA ",\"cat\":\"__metadata\",\"name\":"

/* The counters of all processes together, and the least for one. */
enum { COUNTER_STEPS = 1 << 15, FEWEST_COUNTER_STEPS = 256 };

/* What all slices with one key share. */
struct description {
    char *title;     /* the category and the name */
    char *arguments; /* those of the site, with the object left open */
};

struct perfetto {
    const struct export_job *job;
    struct event_writer events;
    GHashTable *descriptions; /* by slice key */
    struct size_forecast *forecast;
    GPtrArray *flows;          /* by process */
    unsigned process_index;    /* in the run */
    struct stack_rows *stacks; /* of the process */
    const struct lane *lane;
    unsigned process;
    unsigned track;
};

static struct description *description_new(const struct slice *slice, const struct site *site)
{
    struct description *description = g_new(struct description, 1);
    g_autofree char *name = slice_name(slice, site);
    GString *title = g_string_new(NULL);
    GString *arguments = g_string_new(",\"args\":{");

    g_string_printf(title, ",\"cat\":\"%s\"", kind_name(slice->span.kind));
    events_append_string(title, "name", name);
    events_append_string(arguments, "device", site->device);
    events_append_string(arguments, "function", site->function);
    events_append_string(arguments, "file", site->file);
    if (site->file)
        g_string_append_printf(arguments, ",\"line\":%u", site->line);
    *description =
        (struct description){g_string_free(title, FALSE), g_string_free(arguments, FALSE)};
    return description;
}

static void description_free(void *pointer)
{
    struct description *description = pointer;

    g_free(description->title);
    g_free(description->arguments);
    g_free(description);
}

static const struct description *describe(struct perfetto *perfetto, const struct slice *slice)
{
    void *key = slice_key(slice, slice->span.site);
    struct description *description = g_hash_table_lookup(perfetto->descriptions, key);

    if (!description) {
        description =
            description_new(slice, trace_site(perfetto->job->run->trace, slice->span.site));
        g_hash_table_insert(perfetto->descriptions, key, description);
    }
    return description;
}

static struct flows *flows_of(const struct perfetto *perfetto)
{
    return perfetto->flows->pdata[perfetto->process_index];
}

/* The first pass, which writes nothing. */
static bool survey_slice(enum edge edge, int64_t time_ns, const struct slice *slice, void *context)
{
    enum { EVENT_BYTES = 62, DETAIL_BYTES = 16, FLOW_BYTES = 170 };
    struct perfetto *perfetto = context;

    flows_note(flows_of(perfetto), edge, slice);
    if (edge == EDGE_END)
        return true;
    const struct description *description = describe(perfetto, slice);
    size_t bytes = EVENT_BYTES + strlen(description->title) + strlen(description->arguments);

    for (int i = 0; i < DETAIL_COUNT; i++)
        bytes += slice->details.known[i] ? DETAIL_BYTES : 0;
    bytes += slice->span.kind == KIND_TASK_CREATE ? FLOW_BYTES : 0;
    size_forecast_add_event(perfetto->forecast, time_ns, bytes);
    return true;
}

static bool survey_run(struct perfetto *perfetto)
{
    const struct run *run = perfetto->job->run;
    g_autofree struct size_forecast *forecast = size_forecast_new(perfetto->job);

    perfetto->forecast = forecast;
    for (unsigned i = 0; i < run->processes->len; i++) {
        perfetto->process_index = i;
        g_ptr_array_add(perfetto->flows, flows_new());
        for (unsigned l = 0; l < run_process(run, i)->lanes->len; l++)
            if (!slices_read(perfetto->job, process_lane(run_process(run, i), l), survey_slice,
                             perfetto))
                return false;
    }
    size_forecast_warn(forecast);
    return true;
}

static void append_slice(GString *text, const struct description *description,
                         const struct slice *slice)
{
    const char *type = span_type(&slice->span);

    g_string_append(text, description->title);
    g_string_append(text, description->arguments);
    for (int i = 0; i < DETAIL_COUNT; i++) {
        if (slice->details.known[i]) {
            events_append_key(text, DETAILS[i].name);
            stream_append_fixed(text, slice->details.value[i], 0);
        }
    }
    if (type) {
        events_append_key(text, "type");
        g_string_append_c(g_string_append(g_string_append_c(text, '"'), type), '"');
    }
    if (slice->continued) {
        events_append_key(text, "continued");
        g_string_append(text, "true");
    }
    g_string_append(text, "}}");
}

static void write_stacks_before(struct perfetto *perfetto, int64_t time_ns)
{
    for (struct stack_row row; stack_rows_next(perfetto->stacks, perfetto->lane, time_ns, &row);) {
        GString *text = events_add_instant(&perfetto->events, row.sample->time_ns);
        g_autofree char *label = row.place.function && !row.place.file
                                     ? text_printable(row.place.function)
                                     : site_label(&row.place);
        g_autofree char *name = g_strconcat(STACK_KIND " ", label, NULL);

        g_string_append(text, ",\"cat\":\"" STACK_KIND "\"");
        events_append_string(text, "name", name);
        g_string_append_printf(text, ",\"args\":{\"weight_ns\":%" G_GINT64_FORMAT ",\"asleep\":%s",
                               row.sample->weight_ns, row.sample->is_asleep ? "true" : "false");
        events_append_string(text, "stack", row.stack);
        g_string_append(text, "}}");
    }
}

/* One end of a flow, at the slice that was written last. A flow's id is unique in the file. */
static void write_flow(struct perfetto *perfetto, int64_t time_ns, char phase, uint64_t task)
{
    GString *text = events_add(&perfetto->events, time_ns, phase);

    g_string_append(text, ",\"cat\":\"flow\",\"name\":\"task\",\"id\":");
    stream_append_fixed(text, (int64_t)(task * perfetto->flows->len + perfetto->process_index), 0);
    g_string_append(text, phase == 'f' ? ",\"bp\":\"e\"}" : "}");
}

static bool write_slice(enum edge edge, int64_t time_ns, const struct slice *slice, void *context)
{
    struct perfetto *perfetto = context;
    struct event_writer *events = &perfetto->events;
    const struct description *description = describe(perfetto, slice);

    write_stacks_before(perfetto, time_ns);
    if (edge == EDGE_END) {
        events_end(events, time_ns, description->title, span_cut(&slice->span));
    } else if (edge == EDGE_BEGIN) {
        append_slice(events_begin(events, time_ns), description, slice);
        if (flow_ends_at(flows_of(perfetto), slice))
            write_flow(perfetto, time_ns, 'f', slice->span.task.id);
    } else {
        append_slice(events_add_instant(events, time_ns), description, slice);
        if (flow_starts_at(flows_of(perfetto), slice))
            write_flow(perfetto, time_ns, 's', slice->span.task_create.id);
    }
    return !ferror_unlocked(events->out);
}

/* `subject` is "process" or "thread". */
static void write_name(struct perfetto *perfetto, const char *subject, const char *name)
{
    GString *text = events_add(&perfetto->events, 0, 'M');

    g_string_append_printf(text, METADATA "\"%s_name\",\"args\":{", subject);
    events_append_string(text, "name", name);
    g_string_append(text, "}}");
    g_string_append_printf(events_add(&perfetto->events, 0, 'M'),
                           METADATA "\"%s_sort_index\",\"args\":{\"sort_index\":%u}}", subject,
                           perfetto->track);
}

static void start_track(struct perfetto *perfetto, const struct process *process, const char *name)
{
    events_start_track(&perfetto->events, perfetto->process, ++perfetto->track);
    if (perfetto->track == perfetto->process) {
        g_autofree char *process_name = export_process_name(process);

        write_name(perfetto, "process", process_name);
    }
    write_name(perfetto, "thread", name);
}

static bool write_lane(const struct lane *lane, void *context)
{
    struct perfetto *perfetto = context;

    start_track(perfetto, lane->process, lane->name);
    perfetto->lane = lane;
    if (!slices_read(perfetto->job, lane, write_slice, perfetto))
        return false;
    write_stacks_before(perfetto, INT64_MAX);
    return true;
}

static void write_count(struct perfetto *perfetto, int64_t time_ns, int64_t hundredths)
{
    GString *text = events_add(&perfetto->events, time_ns, 'C');

    g_string_append(text, ",\"cat\":\"counter\",\"name\":\"threads\",\"args\":{\"at work\":");
    stream_append_fixed(text, hundredths, 2);
    g_string_append(text, "}}");
}

/* A mean for each step of time: an event for every change would take as much room as the slices. */
static void write_counter(struct perfetto *perfetto, const struct process *process)
{
    const struct export_job *job = perfetto->job;
    struct activity_grid *grid = activity_grid_of_process(
        process, (struct interval){job->from_ns, job->to_ns},
        MAX(COUNTER_STEPS / job->run->processes->len, FEWEST_COUNTER_STEPS));
    const double *work_ns =
        grid->rows->len > 0 ? activity_grid_row(grid, 0)->time_ns[ACTIVITY_WORK] : NULL;
    int64_t shown = -1;

    for (size_t bin = 0; work_ns && bin < grid->bins; bin++) {
        const int64_t start_ns = grid->range.start_ns + (int64_t)bin * grid->bin_ns;
        const int64_t hundredths =
            llround(100 * work_ns[bin] / (double)MIN(grid->bin_ns, grid->range.end_ns - start_ns));

        if (hundredths != shown)
            write_count(perfetto, start_ns, hundredths);
        shown = hundredths;
    }
    if (shown > 0)
        write_count(perfetto, grid->range.end_ns, 0);
    activity_grid_free(grid);
}

static void write_gaps(struct perfetto *perfetto, const struct process *process, const GArray *gaps,
                       const char *track, const char *title)
{
    if (gaps->len > 0)
        start_track(perfetto, process, track);
    for (unsigned i = 0; i < gaps->len; i++) {
        struct interval gap = g_array_index(gaps, struct interval, i);

        if (gap.end_ns <= perfetto->job->from_ns || gap.start_ns >= perfetto->job->to_ns)
            continue;
        g_string_append_printf(
            events_begin(&perfetto->events, MAX(gap.start_ns, perfetto->job->from_ns)), "%s}",
            title);
        events_end(&perfetto->events, MIN(gap.end_ns, perfetto->job->to_ns), title, NULL);
    }
}

static bool write_process(struct perfetto *perfetto, unsigned index)
{
    struct process *process = run_process(perfetto->job->run, index);

    perfetto->process_index = index;
    perfetto->process = perfetto->track + 1;
    perfetto->stacks = stack_rows_new(perfetto->job, process);
    const bool is_written = lanes_visit(perfetto->job, process, write_lane, perfetto);

    stack_rows_free(perfetto->stacks);
    if (is_written) {
        write_counter(perfetto, process);
        write_gaps(perfetto, process, process->pauses, "omptlog",
                   ",\"cat\":\"pause\",\"name\":\"recording paused\"");
        write_gaps(perfetto, process, process->dropped, "omptlog dropped",
                   ",\"cat\":\"dropped\",\"name\":\"dropped from the timeline\"");
    }
    return is_written;
}

static bool write_run(const void *context, FILE *out)
{
    const struct export_job *job = context;
    g_autoptr(GHashTable) descriptions = g_hash_table_new_full(NULL, NULL, NULL, description_free);
    g_autoptr(GPtrArray) flows = g_ptr_array_new_with_free_func((GDestroyNotify)flows_free);
    struct perfetto perfetto = {job, .descriptions = descriptions, .flows = flows};
    bool ok = true;

    if (!survey_run(&perfetto))
        return false;
    /* With an event that is always there, every other can begin with a comma. */
    fputs("{\"traceEvents\":[\n{\"pid\":1,\"tid\":1,\"ts\":0,\"ph\":\"M\"" METADATA "\"version\","
          "\"args\":{\"name\":\"omptlog " OMPTLOG_VERSION "\"}}",
          out);
    events_init(&perfetto.events, out);
    for (unsigned i = 0; ok && i < job->run->processes->len; i++)
        ok = write_process(&perfetto, i);
    events_finish(&perfetto.events);
    if (ok)
        fputs("\n],\"displayTimeUnit\":\"ns\"}\n", out);
    return ok;
}

bool export_perfetto(const struct export_job *job, GError **error)
{
    return stream_write(job, write_run, error);
}
