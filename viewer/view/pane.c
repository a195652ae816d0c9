#include "view/pane.h"

#include "present/words.h"
#include "trace/text.h"
#include "view/scene.h"

enum { NOTE_PX = 22, SCROLLBAR_PX = 14, LEAST_ASIDE_PX = 260, LEAST_PANE_FOR_ASIDE_PX = 640 };

void pane_contents_clear(struct pane_contents *contents)
{
    g_free(contents->caption);
    g_free(contents->note);
    g_clear_pointer(&contents->table, pane_table_free);
    g_clear_pointer(&contents->aside, pane_table_free);
    if (contents->plot) {
        g_free(contents->plot->title);
        g_array_unref(contents->plot->points);
        g_ptr_array_unref(contents->plot->series);
        g_free(contents->plot);
    }
    *contents = (struct pane_contents){0};
}

static char *scope_text(const struct scene *scene, struct scope scope)
{
    const struct trace *trace = scene->document->trace;
    g_autofree char *name = text_printable(trace_run(trace, scope.run)->name);
    GString *text = g_string_new(NULL);

    if (scope.range.start_ns == 0 && scope.range.end_ns >= trace_run(trace, scope.run)->duration_ns)
        g_string_append(text, "the whole run");
    else
        g_string_append_printf(text, "%s %s from %s",
                               interval_equal(scope.range, scene->measured) ? "the measured"
                                                                            : "the",
                               DURATION(interval_ns(scope.range)), DURATION(scope.range.start_ns));
    if (trace->runs->len > 1)
        g_string_append_printf(text, " of %s", name);
    return g_string_free(text, FALSE);
}

void pane_fill(struct scene *scene)
{
    static void (*const fill[PANE_NONE])(const struct scene *, struct pane_contents *) = {
        [PANE_SITES] = pane_list_sites,  [PANE_HOT] = pane_list_hot_lines,
        [PANE_FLAME] = pane_show_flame,  [PANE_SOURCE] = pane_list_source,
        [PANE_DIFF] = pane_list_changes, [PANE_RUNS] = pane_list_runs,
    };
    const enum pane_tab tab = scene->preferences.pane;
    struct pane *pane = &scene->pane;
    struct pane_contents *contents = &pane->contents;

    pane_contents_clear(contents);
    if (pane_tab_follows_range(tab) && pane->is_too_large) {
        contents->note = g_strdup("This range takes a while to read. Zoom in, or click here.");
        return;
    }
    if (tab == PANE_NONE || !scene->totals || (pane_tab_follows_range(tab) && !pane->study))
        return;
    if (pane_tab_follows_range(tab))
        contents->caption = scope_text(scene, pane->study->scope);
    fill[tab](scene, contents);
    if (contents->table)
        pane_table_sort(contents->table, pane->orders[tab]);
}

static int flame_depth(const struct flame *flame)
{
    int deepest = 0;

    for (guint i = 0; i < flame->children->len; i++) {
        const int depth = flame_depth(flame_child(flame, i));

        deepest = MAX(deepest, depth);
    }
    return 1 + deepest;
}

static int pane_table_px(const struct pane_table *table, const struct layout *layout)
{
    int width = 0;

    for (int i = 0; table && i < table->column_count; i++)
        width += layout_px(layout, pane_table_column_px(table, i));
    return width;
}

struct pane_layout pane_layout(const struct pane_contents *contents, const struct layout *layout)
{
    struct pane_layout pane = {.content_width_px = pane_table_px(contents->table, layout)};
    struct rect rest = layout->pane;
    const int bar_px = layout_px(layout, SCROLLBAR_PX);

    if (contents->note)
        pane.note = cut_top(&rest, contents->table ? layout_px(layout, NOTE_PX) : rest.height);
    if ((contents->histogram || contents->aside || contents->plot) &&
        rest.width >= layout_px(layout, LEAST_PANE_FOR_ASIDE_PX)) {
        const int wanted = contents->aside ? pane_table_px(contents->aside, layout)
                                           : rest.width - pane.content_width_px - bar_px;

        pane.aside = cut_right(&rest, CLAMP(wanted, layout_px(layout, LEAST_ASIDE_PX),
                                            contents->plot ? rest.width * 2 / 3 : rest.width / 2));
    }
    if (contents->table) {
        pane.titles = cut_top(&rest, layout_px(layout, TABLE_ROW_PX));
        pane.content_px = (int)contents->table->rows->len * layout_px(layout, TABLE_ROW_PX);
    } else if (contents->flame) {
        int depth = flame_depth(contents->flame);

        for (const struct flame *above = contents->flame->parent; above; above = above->parent)
            depth++;
        pane.content_px = depth * layout_px(layout, FLAME_ROW_PX);
    }
    pane.scrollbar = cut_right(&rest, MIN(bar_px, rest.width));
    pane.body = rest;
    return pane;
}
