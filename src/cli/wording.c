#include "cli/wording.h"

#include "trace/text.h"

enum { PARENTS_NAMED = 4 };

static void append_label(GString *text, const struct site *site)
{
    g_autofree char *label = site_label(site);

    g_string_append_printf(text, site->name ? "\"%s\"" : "%s", label);
}

char *wording_place(const struct site *site)
{
    GString *text = g_string_new(NULL);
    const char *setting = site->name ? site->device : site->file ? site->function : NULL;
    g_autofree char *shown = text_printable(setting ? setting : "");

    if (site->index != 0)
        append_label(text, site);
    if (setting)
        g_string_append_printf(text, " %s %s", site->name ? "on" : "in", shown);
    for (int named = 0; site->parent && named <= PARENTS_NAMED; named++, site = site->parent) {
        g_string_append(text, named < PARENTS_NAMED ? " < " : " < ...");
        if (named < PARENTS_NAMED)
            append_label(text, site->parent);
    }
    return g_string_free(text, FALSE);
}

char *wording_lane(const struct lane *lane)
{
    const struct process *process = lane->process;
    const struct run *run = process->run;
    g_autofree char *name = text_printable(lane->name);
    unsigned sharing_rank = 0;

    if (run->processes->len == 1)
        return g_steal_pointer(&name);
    for (guint i = 0; i < run->processes->len; i++)
        sharing_rank += run_process(run, i)->rank == process->rank;
    if (process->rank < 0)
        return g_strdup_printf("pid %d %s", process->pid, name);
    if (sharing_rank > 1)
        return g_strdup_printf("rank %d pid %d %s", process->rank, process->pid, name);
    return g_strdup_printf("rank %d %s", process->rank, name);
}

const char *wording_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

void wording_add_site(json_object *object, const struct site *site)
{
    json_object_object_add(object, "name", cli_json_text(site->name));
    json_object_object_add(object, "file", cli_json_text(site->file));
    json_object_object_add(object, "line", site->file ? json_object_new_int64(site->line) : NULL);
    json_object_object_add(object, "function", cli_json_text(site->function));
}
