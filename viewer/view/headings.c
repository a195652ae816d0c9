#include "view/headings.h"

#include "present/words.h"
#include "trace/text.h"

static void append_printable(GString *text, const char *words)
{
    g_autofree char *printable = words ? text_printable(words) : NULL;

    if (printable && *printable)
        g_string_append_printf(text, "%s%s", text->len ? "  \u00b7  " : "", printable);
}

static void append_duration(GString *text, int64_t ns, const char *after)
{
    g_autofree char *duration = text_duration(ns);

    append_printable(text, duration);
    g_string_append(text, after);
}

static void describe_run(GString *text, const struct row *row)
{
    const struct run *run = row->content.lane->lane->process->run;
    const GArray *parameters = run_process(run, 0)->parameters;

    append_duration(text, run->duration_ns, "");
    for (guint i = 0; i < parameters->len && i < 8; i++) {
        const struct parameter *parameter = &g_array_index(parameters, struct parameter, i);

        append_printable(text, parameter->name);
        g_string_append_printf(text, " = %.15g", parameter->value);
    }
    append_printable(text, row->folded ? "hidden" : NULL);
}

static void describe_process(GString *text, const struct process *process)
{
    append_printable(text, process->rank >= 0 ? process->program : NULL);
    if (process->rank < 0 && strcmp(process->name, process->program) != 0)
        append_printable(text, process->name);
    append_printable(text, process->truncation ? "truncated" : NULL);
    append_printable(text, process->out_of_sight ? "may be running"
                           : process->running    ? "still running"
                           : process->abrupt     ? "ended abruptly"
                                                 : NULL);
    append_printable(text, process->damaged ? "damaged" : NULL);
}

static void describe_site(GString *text, const struct scene *scene, uint32_t number)
{
    const struct site *site = trace_site(scene->document->trace, number);
    const struct site_sums *counted = &scene->totals->sites[number];

    append_printable(text, site->name ? "named region" : kind_name(counted->heads));
    if (!site->name && site->file && !site->shares_line)
        append_printable(text, site->function);
    if (site->parent)
        g_string_append_printf(text, " %s %s", site->name ? "in" : "from",
                               document_site_label(scene->document, site->parent->index));
    append_printable(text, site->device);
    if (scene->document->trace->runs->len == 1)
        append_duration(text, (int64_t)MIN(counted->inclusive_ns, 1e18), " of thread time");
}

char *describe_heading(const struct scene *scene, const struct row *row, GString *about)
{
    const struct process *process = row->content.lane->lane->process;

    g_string_printf(about, "%u thread%s", row->members, row->members == 1 ? "" : "s");
    if (row->type == ROW_RUN) {
        describe_run(about, row);
        return text_printable(process->run->name);
    }
    if (row->type == ROW_PROCESS) {
        describe_process(about, process);
        return process_label(process);
    }
    describe_site(about, scene, row->content.site);
    return g_strdup(document_site_label(scene->document, row->content.site));
}
