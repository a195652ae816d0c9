/* The pane's table of sites. */
#include <math.h>

#include "present/words.h"
#include "trace/dropped.h"
#include "view/scene.h"

struct place_loss {
    int64_t time_ns[CLASS_COUNT];
    enum kind kind; /* of the row that shows it */
};

/* By place. */
static GHashTable *losses_of(const struct index *index, const struct report *report)
{
    GHashTable *losses = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    for (size_t i = 0; report && i < report->sites->len; i++) {
        const struct site_profile *site = report_site(report, i);
        void *key = GUINT_TO_POINTER(index_place(index, site->site->index));
        struct place_loss *loss = g_hash_table_lookup(losses, key);

        if (!loss) {
            loss = g_new0(struct place_loss, 1);
            loss->kind = site->kind;
            g_hash_table_insert(losses, key, loss);
        }
        for (int which = 0; which < CLASS_COUNT; which++)
            loss->time_ns[which] += which == CLASS_WORK ? 0 : site->time_ns[which];
    }
    return losses;
}

static void add_loss(struct pane_table *table, const struct place_loss *loss)
{
    enum time_class largest = CLASS_WORK;
    double lost_ns = 0;

    for (int which = 0; loss && which < CLASS_COUNT; which++) {
        lost_ns += (double)loss->time_ns[which];
        if (loss->time_ns[which] > loss->time_ns[largest])
            largest = which;
    }
    pane_table_add_duration(table, lost_ns > 0 ? lost_ns : (double)NAN);
    pane_table_add_text(table, lost_ns > 0 ? time_class_label(largest) : NULL);
}

static char *title_of(const struct site_time *time, const struct site *site)
{
    g_autofree char *title = construct_title(time->kind, site);

    if (time->combined == KIND_NONE)
        return g_steal_pointer(&title);
    return g_strdup_printf("%s %s", title, construct_word(time->combined));
}

static bool stands_for(const struct site_time *time, enum kind kind)
{
    return kind == time->kind || (kind == time->combined && kind != KIND_NONE);
}

static void add_site(const struct scene *scene, struct pane_table *table,
                     const struct site_time *time, GHashTable *losses)
{
    const struct color_rule rule = scene_color_rule(scene);
    const struct study *study = scene->pane.study;
    const struct site *site = trace_site(rule.trace, time->place);
    const struct place_loss *loss = g_hash_table_lookup(losses, GUINT_TO_POINTER(time->place));
    g_autofree char *title = site->name ? NULL : title_of(time, site);
    struct pane_table_row *row = pane_table_add_row(table);

    row->color = ink_color(rule.palette, color_rule_site_ink(&rule, study->scope.run, time->place));
    row->share = time->total_ns / MAX(((struct site_time *)study->times->pdata[0])->total_ns, 1);
    row->target =
        (struct pane_target){TARGET_SITE, .where = {.kind = time->kind, .site = time->place}};
    pane_table_add_text(table, site->name ? site->name : title);
    pane_table_add_number(table, (double)time->all.count, COUNT(time->all.count));
    pane_table_add_duration(table, time->total_ns);
    pane_table_add_duration(table, time->sum_ns / (double)MAX(time->all.count, 1));
    pane_table_add_duration(table, (double)interval_ns(time->all.longest.range));
    add_loss(table, loss && stands_for(time, loss->kind) ? loss : NULL);
    pane_table_add_text(table, site->name ? site->device : site->function);
}

/* The row of the chosen place, if possible of the chosen kind. */
static const struct site_time *chosen_time(const struct scene *scene)
{
    const GPtrArray *times = scene->pane.study->times;
    const struct site_time *chosen = NULL;

    for (guint i = 0; scene->chosen_site != NO_SITE && i < times->len; i++) {
        const struct site_time *time = times->pdata[i];

        if (time->place == index_place(scene->document->index, scene->chosen_site) &&
            (!chosen || stands_for(time, scene->pane.chosen_kind)))
            chosen = time;
    }
    return chosen;
}

const struct site_time *pane_site_time(const struct scene *scene)
{
    const GPtrArray *times = scene->pane.study->times;
    const struct site_time *chosen = chosen_time(scene);

    return chosen || times->len == 0 ? chosen : times->pdata[0];
}

/* NULL if nothing of the range was dropped. */
static char *dropped_text(const struct scene *scene, struct scope scope)
{
    const struct run *run = trace_run(scene->document->trace, scope.run);
    int64_t most_ns = 0;

    for (guint i = 0; i < run->processes->len; i++)
        most_ns = MAX(most_ns, process_dropped_ns(run_process(run, i), scope.range));
    if (most_ns == 0)
        return NULL;
    return g_strdup_printf(
        "The counts and times are of the %s of this range that was kept. What was "
        "lost is estimated for all of it.",
        PERCENT(1 - (double)most_ns / (double)interval_ns(scope.range)));
}

void pane_list_sites(const struct scene *scene, struct pane_contents *contents)
{
    static const char *const numbers[] = {"count", "total", "mean", "longest", "lost"};
    const struct study *study = scene->pane.study;
    const struct site_time *chosen = chosen_time(scene);
    g_autoptr(GHashTable) losses = losses_of(scene->document->index, study->report);

    if (study->times->len == 0) {
        contents->note = g_strdup("No construct or named region ran in this range.");
        return;
    }
    contents->note = dropped_text(scene, study->scope);
    struct pane_table *table = contents->table = pane_table_new(true);

    pane_table_add_column(table, "site, over all threads", COLUMN_TEXT);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        pane_table_add_column(table, numbers[i], COLUMN_NUMBER);
    pane_table_add_column(table, "mostly to", COLUMN_TEXT);
    pane_table_add_column(table, "in", COLUMN_TEXT);
    for (guint i = 0; i < study->times->len; i++) {
        add_site(scene, table, study->times->pdata[i], losses);
        pane_table_row_at(table, i)->is_marked = study->times->pdata[i] == chosen;
    }
    contents->histogram = pane_site_time(scene);
}
