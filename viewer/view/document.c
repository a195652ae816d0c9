#include "view/document.h"

#include "trace/text.h"
#include "trace/totals.h"

char *process_label(const struct process *process)
{
    g_autofree char *program = text_printable(process->program);

    if (process->rank >= 0)
        return g_strdup_printf("rank %d", process->rank);
    return process->classic ? g_strdup(program) : g_strdup_printf("%s %d", program, process->pid);
}

char *lane_label(const struct lane *lane)
{
    g_autofree char *name = text_printable(lane->name);
    g_autofree char *process = process_label(lane->process);

    if (lane->process->run->processes->len == 1)
        return g_steal_pointer(&name);
    return g_strdup_printf("%s, %s", process, name);
}

void document_add_notice(struct document *document, bool grave, char *text)
{
    g_array_append_vals(document->notices, &(struct notice){text, grave}, 1);
}

void document_take_warnings(struct document *document)
{
    g_auto(GStrv) warnings = trace_take_warnings(document->trace);

    for (char **warning = warnings; warning && *warning; warning++)
        document_add_notice(document, true, text_printable(*warning));
}

static char *describe_abrupt_end(const struct process *process, const char *who)
{
    if (!process->abrupt || process->running)
        return NULL;
    return g_strdup_printf("%s ended abruptly: each lane says where its thread was", who);
}

static char *describe_running(const struct process *process, const char *who)
{
    return process->running ? g_strdup_printf("%s is still running: this is its trace so far", who)
                            : NULL;
}

static char *describe_truncation(const struct process *process, const char *who)
{
    g_autofree char *text = process_truncation_text(process);

    return text ? g_strdup_printf("The trace of %s is %s", who, text) : NULL;
}

/* One notice for all the processes that it applies to. */
static void note_processes(struct document *document, bool grave,
                           char *(*describe)(const struct process *process, const char *who))
{
    g_autofree char *first = NULL;
    unsigned others = 0;

    for (size_t i = 0; i < document->index->lane_count; i++) {
        const struct lane *lane = document->index->lanes[i].lane;
        g_autofree char *who = lane->number == 0 ? process_label(lane->process) : NULL;
        g_autofree char *text = who ? describe(lane->process, who) : NULL;

        if (text && first)
            others++;
        else if (text)
            first = g_steal_pointer(&text);
    }
    if (first && others > 0)
        document_add_notice(document, grave,
                            g_strdup_printf("%s. Likewise %u other process%s.", first, others,
                                            others == 1 ? "" : "es"));
    else if (first)
        document_add_notice(document, grave, g_strconcat(first, ".", NULL));
}

static int compare_changes(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;

    return (first > second) - (first < second);
}

static unsigned peak_threads(const struct run *run)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(int64_t)); /* odd for an end */
    unsigned alive = 0;
    unsigned peak = 0;

    for (guint p = 0; p < run->processes->len; p++) {
        for (guint l = 0; l < run_process(run, p)->lanes->len; l++) {
            const struct lane *lane = process_lane(run_process(run, p), l);
            int64_t life[] = {2 * lane->start_ns, 2 * MAX(lane->end_ns, lane->start_ns) + 1};

            g_array_append_vals(changes, life, 2);
        }
    }
    g_array_sort(changes, compare_changes);
    for (guint i = 0; i < changes->len; i++) {
        alive = g_array_index(changes, int64_t, i) & 1 ? alive - 1 : alive + 1;
        peak = MAX(peak, alive);
    }
    return peak;
}

struct document *document_new(struct trace *trace)
{
    struct document *document = g_new0(struct document, 1);
    g_autofree char *name = text_printable(trace_newest_run(trace)->name);

    document->trace = trace;
    document->index = index_new(trace);
    document->title = trace->runs->len == 1
                          ? g_steal_pointer(&name)
                          : g_strdup_printf("%s and %u more", name, trace->runs->len - 1);
    document->notices = g_array_new(FALSE, FALSE, sizeof(struct notice));
    document->site_labels = g_new0(char *, trace->sites->len);
    document->threads = g_new(unsigned, trace->runs->len);
    for (guint r = 0; r < trace->runs->len; r++) {
        const struct run *run = trace_run(trace, r);

        document->threads[r] = peak_threads(run);
        document->has_processes |= run->processes->len > 1;
        for (guint p = 0; p < run->processes->len; p++) {
            document->has_endings |= run_process(run, p)->abrupt || run_process(run, p)->running;
            document->is_truncated |= run_process(run, p)->truncation != 0;
        }
    }
    note_processes(document, true, describe_abrupt_end);
    note_processes(document, false, describe_truncation);
    note_processes(document, false, describe_running);
    document_take_warnings(document);
    return document;
}

struct document *document_open(char **paths, GError **error)
{
    struct trace *trace = trace_open((const char *const *)paths, g_strv_length(paths), error);

    return trace ? document_new(trace) : NULL;
}

void document_free(struct document *document)
{
    if (!document)
        return;
    for (guint i = 0; i < document->trace->sites->len; i++)
        g_free(document->site_labels[i]);
    for (guint i = 0; i < document->notices->len; i++)
        g_free(g_array_index(document->notices, struct notice, i).text);
    g_clear_pointer(&document->endings, g_ptr_array_unref);
    g_array_unref(document->notices);
    g_free(document->site_labels);
    g_free(document->threads);
    g_free(document->title);
    index_free(document->index);
    trace_free(document->trace);
    g_free(document);
}

static void free_ending(void *spans)
{
    if (spans)
        g_array_unref(spans);
}

GPtrArray *document_find_endings(const struct document *document, const gint *cancel)
{
    GPtrArray *endings = g_ptr_array_new_with_free_func(free_ending);

    g_ptr_array_set_size(endings, (gint)document->index->lane_count);
    for (guint i = 0; i < endings->len && !g_atomic_int_get(cancel); i++) {
        const struct lane *lane = document->index->lanes[i].lane;

        if (!(lane->process->abrupt || lane->process->running) ||
            lane->end_ns < lane->process->end_ns)
            continue;
        struct lane_totals *totals = lane_totals_new(lane);
        endings->pdata[i] = g_array_ref(totals->open_at_end);
        lane_totals_free(totals);
    }
    return endings;
}

char *document_ending_text(const struct document *document, const struct lane_index *lane)
{
    const GArray *spans = document->endings ? g_ptr_array_index(document->endings, lane->id) : NULL;

    if (!spans)
        return NULL;
    if (spans->len == 0)
        return g_strdup(lane->lane->role == ROLE_WORKER ? "idle" : "outside any region");
    const struct span *span = &g_array_index(spans, struct span, spans->len - 1);
    const char *where = document_site_label(document, span->site);
    const char *kind = span->kind == KIND_TASKGROUP_WAIT ? "taskgroup" : kind_name(span->kind);

    if (span->kind == KIND_USER)
        return g_strdup_printf("in %s", where);
    if (!kind_has(span->kind, TRAIT_MUTEX))
        return g_strdup_printf("in %s at %s", kind, where);
    return g_strdup_printf("%s %s at %s",
                           span->mutex.acquired == NOT_ACQUIRED ? "waiting for" : "holding", kind,
                           where);
}

const char *document_site_label(const struct document *document, uint32_t site)
{
    if (!document->site_labels[site])
        document->site_labels[site] = site_label(trace_site(document->trace, site));
    return document->site_labels[site];
}

struct interval document_extent(const struct document *document, const bool *shown)
{
    struct interval extent = {INT64_MAX, 0};

    for (guint r = 0; r < document->trace->runs->len; r++) {
        const struct run *run = trace_run(document->trace, r);

        for (guint p = 0; (!shown || shown[r]) && p < run->processes->len; p++) {
            extent.start_ns = MIN(extent.start_ns, run_process(run, p)->window.start_ns);
            extent.end_ns = MAX(extent.end_ns, run_process(run, p)->window.end_ns);
        }
    }
    return shown && extent.start_ns == INT64_MAX ? document_extent(document, NULL) : extent;
}
