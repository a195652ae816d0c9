/* The page of `omptlog diff`, as the pane's tables. */
#include <math.h>

#include "present/diff/pages.h"
#include "trace/text.h"
#include "view/scene.h"

/* The comparison may have opened the files for itself, and then has sites and runs of its own. */
static uint32_t own_site(const struct trace *trace, const struct site *site)
{
    for (uint32_t i = 0; i < trace->sites->len; i++)
        if (places_compare(trace_site(trace, i), site) == 0)
            return i;
    return NO_SITE;
}

static unsigned own_run(const struct trace *trace, const struct run_set *side)
{
    const struct run *other = side->selection.runs->pdata[0];
    unsigned run = trace->runs->len - 1;

    while (run > 0 && trace_run(trace, run)->epoch_ns != other->epoch_ns)
        run--;
    return run;
}

static void link_row(const struct scene *scene, struct pane_table_row *row, struct pair pair)
{
    const struct comparison *comparison = scene->pane.contrast->comparison;
    const struct color_rule rule = scene_color_rule(scene);
    const struct candidate *subject = pair_subject(pair);
    const uint32_t site =
        subject->kind == KIND_NONE ? NO_SITE : own_site(rule.trace, subject->site);
    const unsigned run = own_run(rule.trace, pair.new ? comparison->new : comparison->old);
    const struct difference difference = pair_difference(comparison, pair, ALL_CLASSES);
    const double values[] = {difference.old_ns, difference.new_ns, difference.change_ns,
                             difference.margin_ns};

    memcpy(&row->values[1], values, sizeof values);
    if (site == NO_SITE)
        return;
    row->color = ink_color(rule.palette, color_rule_site_ink(&rule, run, site));
    row->target = (struct pane_target){TARGET_SITE, .where = {.kind = subject->kind, .site = site}};
    row->is_marked = scene->chosen_site != NO_SITE &&
                     index_place(scene->document->index, scene->chosen_site) == site;
}

/* Sites and named regions have the same columns. */
static void add_table(const struct scene *scene, struct pane_table **table,
                      const struct table *from, bool is_sortable)
{
    const size_t columns = table_column_count(from);

    if (!*table) {
        *table = pane_table_new(is_sortable);
        for (size_t i = 0; i < columns; i++)
            pane_table_add_column(*table, table_cell(from, 0, i),
                                  table_is_right_aligned(from, i) ? COLUMN_NUMBER : COLUMN_TEXT);
    }
    for (size_t r = 1; r < table_row_count(from); r++) {
        struct pane_table_row *row = pane_table_add_row(*table);

        for (size_t i = 0; i < columns; i++)
            pane_table_add_number(*table, g_ascii_strtod(table_cell(from, r, i), NULL),
                                  table_cell(from, r, i));
        if (table_row_subject(from, r))
            link_row(scene, row, *(const struct pair *)table_row_subject(from, r));
    }
}

void pane_list_changes(const struct scene *scene, struct pane_contents *contents)
{
    const struct contrast *contrast = scene->pane.contrast;

    if (contrast && contrast->error)
        contents->note = text_printable(contrast->error->message);
    else if (!contrast && scene->document->trace->runs->len == 1)
        contents->note = g_strdup("Ctrl-D opens a second trace to compare with.");
    if (!contrast || !contrast->comparison)
        return;
    struct page *page =
        diff_page(contrast->comparison, contrast->names[0], contrast->names[1], true);
    g_auto(GStrv) warnings = diff_warnings(contrast->comparison);
    g_autofree char *sides =
        g_strdup_printf("OLD %s, NEW %s", contrast->names[0], contrast->names[1]);
    g_autoptr(GString) note = g_string_new(NULL);

    for (size_t i = 0; i < page->items->len; i++) {
        const struct item *item = page_item(page, i);
        g_autofree char *text = item_text_without_hint(item);

        if (item->topic == TOPIC_TITLE || item->topic == TOPIC_CAVEATS)
            g_string_append_printf(note, "%s ", text ? text : "");
        else if (item->type == ITEM_TABLE && item->topic == TOPIC_TIME)
            add_table(scene, &contents->aside, item->table, false);
        else if (item->type == ITEM_TABLE && item->topic != TOPIC_RUNS)
            add_table(scene, &contents->table, item->table, true);
    }
    for (char **warning = warnings; *warning; warning++)
        g_string_append_printf(note, "%s ", *warning);
    contents->caption = text_printable(sides);
    contents->note = text_printable(g_strchomp(note->str));
    page_free(page);
}
