/*
 * Trace Event JSON. Slices are begin and end events, whose order settles the nesting of those
 * that share a time; complete events would leave that to each reader's rounding.
 *
 * Perfetto knows a thread by its id alone, and ids repeat between hosts and over time. So tracks
 * are numbered from 1, and a process has the number of its first.
 */
#include <json.h>

#include "export/details.h"
#include "export/lanes.h"
#include "export/slices.h"
#include "export/stream.h"

enum { MICROSECOND_DECIMALS = 3 };

struct perfetto {
    const struct export_job *job;
    FILE *out;
    GHashTable *openings; /* slice key -> the text from its name to its first arguments */
    unsigned process;
    unsigned track;
    char event_start[64]; /* what all events of the track begin with */
};

static void append_string(GString *text, const char *key, const char *value)
{
    if (!value)
        return;
    g_autofree char *valid = export_text(value);
    json_object *string = json_object_new_string(valid);

    g_string_append_printf(text, "%s\"%s\":%s", text->str[text->len - 1] == '{' ? "" : ",", key,
                           json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(string);
}

static char *slice_opening(const struct slice *slice, const struct site *site)
{
    g_autofree char *name = slice_name(slice, site);
    GString *text = g_string_new(NULL);

    g_string_printf(text, ",\"cat\":\"%s\"", kind_name(slice->span.kind));
    append_string(text, "name", name);
    g_string_append(text, ",\"args\":{");
    append_string(text, "device", site->device);
    append_string(text, "function", site->function);
    append_string(text, "file", site->file);
    if (site->file)
        g_string_append_printf(text, ",\"line\":%u", site->line);
    return g_string_free(text, FALSE);
}

static void put_key(FILE *out, const char *key, bool *first)
{
    fputs_unlocked(*first ? "\"" : ",\"", out);
    fputs_unlocked(key, out);
    fputs_unlocked("\":", out);
    *first = false;
}

static void put_description(struct perfetto *perfetto, const struct slice *slice)
{
    FILE *out = perfetto->out;
    void *key = slice_key(slice, slice->span.site);
    char *opening = g_hash_table_lookup(perfetto->openings, key);
    const char *type = span_type(&slice->span);

    if (!opening) {
        opening = slice_opening(slice, trace_site(perfetto->job->run->trace, slice->span.site));
        g_hash_table_insert(perfetto->openings, key, opening);
    }
    fputs_unlocked(opening, out);
    bool first = g_str_has_suffix(opening, "{");
    for (int i = 0; i < DETAIL_COUNT; i++) {
        if (slice->details.known[i]) {
            put_key(out, DETAILS[i].name, &first);
            stream_put_integer(out, slice->details.value[i]);
        }
    }
    if (type) {
        put_key(out, "type", &first);
        fprintf(out, "\"%s\"", type);
    }
    if (slice->continued) {
        put_key(out, "continued", &first);
        fputs_unlocked("true", out);
    }
    putc_unlocked('}', out);
}

static void start_event(const struct perfetto *perfetto, enum edge edge, int64_t time_ns)
{
    static const char *const phases[] = {[EDGE_BEGIN] = ",\"ph\":\"B\"",
                                         [EDGE_END] = ",\"ph\":\"E\"",
                                         [EDGE_INSTANT] = ",\"ph\":\"i\",\"s\":\"t\""};

    fputs_unlocked(perfetto->event_start, perfetto->out);
    stream_put_fixed(perfetto->out, time_ns, MICROSECOND_DECIMALS);
    fputs_unlocked(phases[edge], perfetto->out);
}

static bool write_slice(enum edge edge, int64_t time_ns, const struct slice *slice, void *context)
{
    struct perfetto *perfetto = context;

    start_event(perfetto, edge, time_ns);
    if (edge != EDGE_END)
        put_description(perfetto, slice);
    else if (span_cut(&slice->span))
        fprintf(perfetto->out, ",\"args\":{\"cut\":\"%s\"}", span_cut(&slice->span));
    putc_unlocked('}', perfetto->out);
    return !ferror_unlocked(perfetto->out);
}

/* `subject` is "process" or "thread". */
static void write_name(const struct perfetto *perfetto, const char *subject, const char *name)
{
    static const char metadata[] = "\"ph\":\"M\",\"name\":";
    g_autoptr(GString) arguments = g_string_new("{");

    append_string(arguments, "name", name);
    fprintf(perfetto->out, "%s0,%s\"%s_name\",\"args\":%s}}", perfetto->event_start, metadata,
            subject, arguments->str);
    fprintf(perfetto->out, "%s0,%s\"%s_sort_index\",\"args\":{\"sort_index\":%u}}",
            perfetto->event_start, metadata, subject, perfetto->track);
}

static void start_track(struct perfetto *perfetto, const struct process *process, const char *name)
{
    perfetto->track++;
    g_snprintf(perfetto->event_start, sizeof perfetto->event_start,
               ",\n{\"pid\":%u,\"tid\":%u,\"ts\":", perfetto->process, perfetto->track);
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
    return slices_read(perfetto->job, lane, write_slice, perfetto);
}

static void write_pauses(struct perfetto *perfetto, const struct process *process)
{
    if (process->pauses->len > 0)
        start_track(perfetto, process, "omptlog");
    for (unsigned i = 0; i < process->pauses->len; i++) {
        struct interval pause = g_array_index(process->pauses, struct interval, i);

        if (pause.end_ns <= perfetto->job->from_ns || pause.start_ns >= perfetto->job->to_ns)
            continue;
        start_event(perfetto, EDGE_BEGIN, MAX(pause.start_ns, perfetto->job->from_ns));
        fputs(",\"cat\":\"pause\",\"name\":\"recording paused\"}", perfetto->out);
        start_event(perfetto, EDGE_END, MIN(pause.end_ns, perfetto->job->to_ns));
        fputs("}", perfetto->out);
    }
}

static bool write_run(const struct export_job *job, FILE *out)
{
    g_autoptr(GHashTable) openings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct perfetto perfetto = {job, out, openings};

    /* With an event that is always there, every other can begin with a comma. */
    fputs("{\"traceEvents\":[\n{\"pid\":1,\"tid\":1,\"ts\":0,\"ph\":\"M\",\"name\":\"version\","
          "\"args\":{\"name\":\"omptlog " OMPTLOG_VERSION "\"}}",
          out);
    for (unsigned i = 0; i < job->run->processes->len; i++) {
        struct process *process = run_process(job->run, i);

        perfetto.process = perfetto.track + 1;
        if (!lanes_visit(job, process, write_lane, &perfetto))
            return false;
        write_pauses(&perfetto, process);
    }
    fputs("\n],\"displayTimeUnit\":\"ns\"}\n", out);
    return true;
}

bool export_perfetto(const struct export_job *job, GError **error)
{
    return stream_write(job, write_run, error);
}
