#include "view/document.h"

#include "base/order.h"
#include "trace/text.h"

/* A child has the rank of its parent, which started earlier. */
static bool is_first_of_its_rank(const struct process *process)
{
    size_t first = 0;

    while (run_process(process->run, first)->rank != process->rank)
        first++;
    return run_process(process->run, first) == process;
}

char *process_label(const struct process *process)
{
    g_autofree char *program = text_printable(process->program);

    if (process->rank < 0)
        return process->pid == 0 ? g_strdup(program)
                                 : g_strdup_printf("%s %d", program, process->pid);
    if (is_first_of_its_rank(process))
        return g_strdup_printf("rank %d", process->rank);
    return g_strdup_printf("rank %d: %s %d", process->rank, program, process->pid);
}

/* Takes over the text. */
static void add_notice(struct document *document, bool grave, char *text)
{
    g_array_append_vals(document->notices, &(struct notice){text, grave}, 1);
}

void document_take_warnings(struct document *document)
{
    g_auto(GStrv) warnings = trace_take_warnings(document->trace);

    for (char **warning = warnings; warning && *warning; warning++)
        add_notice(document, true, text_printable(*warning));
}

/* The processes that one notice is about. */
struct affected {
    const struct process *first;
    unsigned count;
};

static void count_if(struct affected *affected, bool applies, const struct process *process)
{
    if (applies && affected->count++ == 0)
        affected->first = process;
}

static void note_processes(struct document *document, bool grave, struct affected affected,
                           const char *before, const char *after)
{
    if (affected.count == 0)
        return;
    g_autofree char *who = process_label(affected.first);
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%s%s %s.", before, who, after);
    if (affected.count > 1)
        g_string_append_printf(text, " Likewise %u other process%s.", affected.count - 1,
                               affected.count == 2 ? "" : "es");
    add_notice(document, grave, g_string_free(text, FALSE));
}

static void note_incomplete_processes(struct document *document)
{
    struct affected abrupt = {0};
    struct affected truncated = {0};
    struct affected running = {0};

    for (guint r = 0; r < document->trace->runs->len; r++) {
        const struct run *run = trace_run(document->trace, r);

        for (guint p = 0; p < run->processes->len; p++) {
            const struct process *process = run_process(run, p);

            count_if(&abrupt, process->abrupt && !process->running, process);
            count_if(&truncated, process->truncation, process);
            count_if(&running, process->running, process);
        }
    }
    document->has_endings = abrupt.count > 0 || running.count > 0;
    document->is_truncated = truncated.first && !truncated.first->is_thinned;
    note_processes(document, true, abrupt, "",
                   "ended abruptly: each lane says where its thread was");
    if (truncated.first) {
        g_autofree char *how = process_truncation_text(truncated.first);
        g_autofree char *after = g_strconcat(
            "is ", how,
            truncated.first->is_thinned ? ". The rest is dimmed, and drawn from totals" : NULL,
            NULL);

        note_processes(document, false, truncated, "The trace of ", after);
    }
    note_processes(document, false, running, "",
                   running.first && running.first->out_of_sight
                       ? "may still be running: this is its trace so far"
                       : "is still running: this is its trace so far");
}

static int compare_changes(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;

    return COMPARE(first, second);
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
    for (guint r = 0; r < trace->runs->len; r++)
        document->threads[r] = peak_threads(trace_run(trace, r));
    note_incomplete_processes(document);
    document_take_warnings(document);
    return document;
}

/* A classic log does not say when it was. */
static bool lives_overlap(const struct trace *trace)
{
    int64_t end_ns = trace_run(trace, 0)->epoch_ns + 1;

    for (guint r = 0; r < trace->runs->len; r++) {
        const struct run *run = trace_run(trace, r);

        if (run->epoch_ns >= end_ns || run_process(run, 0)->classic)
            return false;
        end_ns = MAX(end_ns, run->epoch_ns + run->duration_ns);
    }
    return true;
}

struct document *document_open(char **paths, enum alignment alignment, GError **error)
{
    struct trace *trace = trace_open((const char *const *)paths, g_strv_length(paths), error);
    const unsigned runs = trace ? trace->runs->len : 0;
    const bool joins = runs > 1 && (alignment == ALIGN_CLOCKS ||
                                    (alignment == ALIGN_AS_FITS && lives_overlap(trace)));

    if (joins)
        trace = trace_join_runs(trace, error);
    if (!trace)
        return NULL;
    struct document *document = document_new(trace);

    if (joins) {
        g_autofree char *first = document->title;

        document->joined_runs = runs;
        document->title = g_strdup_printf("%s and %u more", first, runs - 1);
    }
    return document;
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
    g_clear_pointer(&document->serial_code, serial_code_free);
    g_array_unref(document->notices);
    g_free(document->site_labels);
    g_free(document->threads);
    g_free(document->title);
    index_free(document->index);
    trace_free(document->trace);
    g_free(document);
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
