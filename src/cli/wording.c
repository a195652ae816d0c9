#include "cli/wording.h"

#include "trace/text.h"

char *wording_place(const struct site *site)
{
    g_autofree char *label = site_label(site);
    const char *setting = site->name ? site->device : site->file ? site->function : NULL;
    g_autofree char *shown = text_printable(setting ? setting : "");

    if (site->index == 0)
        return g_strdup("");
    if (site->name)
        return g_strdup_printf("\"%s\"%s%s", label, setting ? " on " : "", shown);
    return g_strdup_printf("%s%s%s", label, setting ? " in " : "", shown);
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
