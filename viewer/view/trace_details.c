#include "present/words.h"
#include "view/deadlock.h"
#include "view/details.h"
#include "view/endings.h"

enum { MOST_RUNS = 32, MOST_ENDINGS = 256, MOST_NOTICES_LISTED = 256 };

static void add_run(GArray *sheet, const struct document *document, unsigned number)
{
    const struct run *run = trace_run(document->trace, number);
    const struct process *first = run_process(run, 0);

    sheet_add(sheet, ENTRY_TITLE, NULL, "%s", run->name);
    if (first->command && *first->command)
        sheet_add(sheet, ENTRY_FIELD, "Command", "%s", first->command);
    sheet_add_duration(sheet, "Duration", run->duration_ns);
    if (run->processes->len > 1)
        sheet_add(sheet, ENTRY_FIELD, "Processes", "%u", run->processes->len);
    sheet_add(sheet, ENTRY_FIELD, "Threads", "%u", document->threads[number]);
    if (first->cpus > 0 && run->processes->len == 1)
        sheet_add(sheet, ENTRY_FIELD, "CPUs", "%u", first->cpus);
    for (guint i = 0; i < first->parameters->len; i++) {
        const struct parameter *parameter = &g_array_index(first->parameters, struct parameter, i);

        sheet_add(sheet, ENTRY_FIELD, parameter->name, "%.15g", parameter->value);
    }
}

/* Which thread holds what is half of any deadlock. */
static void add_ending(GArray *sheet, const struct document *document,
                       const struct lane_index *lane, const char *text)
{
    const GArray *spans = g_ptr_array_index(document->endings, lane->id);
    g_autofree char *label = lane_title(lane->lane);
    struct entry *entry = sheet_add(sheet, ENTRY_FIELD, label, "%s", text);

    for (guint i = 0; i < spans->len; i++) {
        const struct span *span = &g_array_index(spans, struct span, i);

        if (i > 0 && !span_holds_mutex(span))
            continue;
        if (i > 0) {
            g_autofree char *holding =
                open_span_text(span, document_site_label(document, span->site));

            entry = sheet_add(sheet, ENTRY_FIELD, "", "%s", holding);
        }
        if (span->start < lane->range.end_ns)
            entry->action.span = (struct whereabouts){lane, MAX(span->start, lane->range.start_ns),
                                                      span->kind, span->site};
    }
}

static void add_deadlock_step(GArray *sheet, const struct document *document,
                              const struct deadlock_step *step, const struct lane_index *next)
{
    g_autofree char *title = lane_title(step->lane->lane);
    g_autofree char *other = lane_title(next->lane);
    g_autofree char *wait = ending_text(document, step->lane);

    if (step->hold)
        sheet_add(sheet, ENTRY_FIELD, title, "%s, which %s took at %s", wait, other,
                  document_site_label(document, step->hold->site));
    else
        sheet_add(sheet, ENTRY_FIELD, title, "%s, which %s has not reached", wait, other);
}

static void add_deadlock(GArray *sheet, const struct document *document)
{
    g_autoptr(GArray) cycle = deadlock_find(document);
    const struct deadlock_step *steps = (const struct deadlock_step *)cycle->data;
    g_autoptr(GString) heading = g_string_new("Deadlock: ");

    if (cycle->len == 0)
        return;
    for (guint i = 0; i <= cycle->len; i++) {
        g_autofree char *title = lane_title(steps[i % cycle->len].lane->lane);

        g_string_append_printf(heading, "%s%s", i > 0 ? " \u2192 " : "", title);
    }
    sheet_add(sheet, ENTRY_TITLE, NULL, "%s", heading->str);
    for (guint i = 0; i < cycle->len; i++)
        add_deadlock_step(sheet, document, &steps[i], steps[(i + 1) % cycle->len].lane);
}

static void add_endings(GArray *sheet, const struct document *document)
{
    unsigned listed = 0;

    for (size_t i = 0; i < document->index->lane_count; i++) {
        g_autofree char *text = ending_text(document, &document->index->lanes[i]);

        if (text && listed++ == 0)
            sheet_add(sheet, ENTRY_SECTION, NULL, "Where each thread was at the end");
        if (text && listed <= MOST_ENDINGS)
            add_ending(sheet, document, &document->index->lanes[i], text);
    }
    if (listed > MOST_ENDINGS)
        sheet_add(sheet, ENTRY_REMARK, NULL, "The other %u say it in their lanes.",
                  listed - MOST_ENDINGS);
}

GArray *details_of_trace(const struct document *document)
{
    const guint runs = document->trace->runs->len;
    GArray *sheet = sheet_new();

    for (guint run = runs - MIN(runs, MOST_RUNS); run < runs; run++)
        add_run(sheet, document, run);
    add_deadlock(sheet, document);
    add_endings(sheet, document);
    if (document->notices->len > 0)
        sheet_add(sheet, ENTRY_SECTION, NULL, "Notices");
    for (guint i = 0; i < MIN(document->notices->len, MOST_NOTICES_LISTED); i++)
        sheet_add(sheet, ENTRY_TEXT, NULL, "%s",
                  g_array_index(document->notices, struct notice, i).text);
    return sheet;
}
