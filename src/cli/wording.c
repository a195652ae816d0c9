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

void wording_add_site(json_object *object, const struct site *site)
{
    json_object_object_add(object, "name", cli_json_text(site->name));
    json_object_object_add(object, "file", cli_json_text(site->file));
    json_object_object_add(object, "line", site->file ? json_object_new_int64(site->line) : NULL);
    json_object_object_add(object, "function", cli_json_text(site->function));
}
