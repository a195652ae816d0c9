/* Experiments: the runs with their parameters, and a chart of their time against one of those. */
#include <math.h>

#include "base/order.h"
#include "view/scene.h"

/* The columns are the name, the threads, the parameters, and one or two times. */
enum { FIRST_VARIABLE = 1, MOST_PARAMETERS = MOST_COLUMNS - 4 };

static const GArray *parameters_of(const struct trace *trace, unsigned run)
{
    return run_process(trace_run(trace, run), 0)->parameters;
}

static GPtrArray *parameter_names(const struct trace *trace)
{
    GPtrArray *names = g_ptr_array_new();

    for (unsigned run = 0; run < trace->runs->len; run++) {
        const GArray *parameters = parameters_of(trace, run);

        for (guint i = 0; i < parameters->len && names->len < MOST_PARAMETERS; i++) {
            const char *name = g_array_index(parameters, struct parameter, i).name;

            if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
                g_ptr_array_add(names, (void *)name);
        }
    }
    return names;
}

static void add_value(struct pane_table *table, double value)
{
    g_autofree char *text = isnan(value) ? NULL : g_strdup_printf("%.15g", value);

    pane_table_add_number(table, value, text);
}

/* As the selection's run has it, or else the newest that has it. */
static const struct site_family *chosen_family(const struct scene *scene)
{
    const struct lane_index *lane = scene_chosen(scene)->lane;
    unsigned run = lane ? lane->run : scene->document->trace->runs->len - 1;

    while (run > 0 && !site_family(scene->totals->hues, run, scene->chosen_site))
        run--;
    return site_family(scene->totals->hues, run, scene->chosen_site);
}

static void add_run(const struct scene *scene, struct pane_table *table, unsigned run,
                    const GPtrArray *names)
{
    const struct document *document = scene->document;
    const GArray *parameters = parameters_of(document->trace, run);

    pane_table_add_row(table);
    pane_table_add_text(table, trace_run(document->trace, run)->name);
    add_value(table, document->threads[run]);
    for (guint n = 0; n < names->len; n++) {
        double value = (double)NAN;

        for (guint i = 0; i < parameters->len; i++)
            if (g_str_equal(g_array_index(parameters, struct parameter, i).name, names->pdata[n]))
                value = g_array_index(parameters, struct parameter, i).value;
        add_value(table, value);
    }
    pane_table_add_duration(table, (double)trace_run(document->trace, run)->duration_ns);
    if (scene->chosen_site != NO_SITE)
        pane_table_add_duration(table,
                                trace_totals_family_ns(scene->totals, run, chosen_family(scene)));
}

static bool varies(const struct pane_table *table, int column)
{
    double first = (double)NAN;

    for (guint i = 0; i < table->rows->len; i++) {
        const double value = pane_table_row_at(table, i)->values[column];

        if (isfinite(first) && isfinite(value) && value != first)
            return true;
        first = isfinite(first) ? first : value;
    }
    return false;
}

/* The one that the table is sorted by; else the first parameter that varies; else the threads. */
static int variable_column(const struct pane_table *table, int sorted, int end)
{
    if (sorted >= FIRST_VARIABLE && sorted < end)
        return sorted;
    for (int column = FIRST_VARIABLE + 1; column < end; column++)
        if (varies(table, column))
            return column;
    return FIRST_VARIABLE;
}

static int by_series_and_x(const void *a, const void *b)
{
    const struct plot_point *left = a;
    const struct plot_point *right = b;

    if (left->series != right->series)
        return COMPARE(left->series, right->series);
    return COMPARE(left->x, right->x);
}

static struct plot *plot_new(const struct pane_table *table, int across, enum palette palette)
{
    const int up = table->column_count - 1;
    struct plot *plot = g_new(struct plot, 1);

    *plot = (struct plot){
        g_strdup_printf("%s against %s", table->columns[up].title, table->columns[across].title),
        g_array_new(FALSE, FALSE, sizeof(struct plot_point)),
        g_ptr_array_new_with_free_func(g_free)};
    for (guint i = 0; i < table->rows->len; i++) {
        struct pane_table_row *row = pane_table_row_at(table, i);
        struct plot_point point = {row->values[across], row->values[up], plot->series->len};

        if (!g_ptr_array_find_with_equal_func(plot->series, row->cells[0], g_str_equal,
                                              &point.series))
            g_ptr_array_add(plot->series, g_strdup(row->cells[0]));
        row->color = ink_color(palette, INK_HUE + point.series % HUES);
        if (isfinite(point.x))
            g_array_append_val(plot->points, point);
    }
    g_array_sort(plot->points, by_series_and_x);
    return plot;
}

void pane_list_runs(const struct scene *scene, struct pane_contents *contents)
{
    const struct trace *trace = scene->document->trace;
    g_autoptr(GPtrArray) names = parameter_names(trace);
    struct pane_table *table = contents->table = pane_table_new(true);

    pane_table_add_column(table, "run", COLUMN_TEXT);
    pane_table_add_column(table, "threads", COLUMN_NUMBER);
    for (guint i = 0; i < names->len; i++)
        pane_table_add_column(table, names->pdata[i], COLUMN_NUMBER);
    const int end = table->column_count;

    pane_table_add_column(table, "duration", COLUMN_NUMBER);
    if (scene->chosen_site != NO_SITE)
        pane_table_add_column(table, document_site_label(scene->document, scene->chosen_site),
                              COLUMN_NUMBER);
    for (unsigned run = 0; run < trace->runs->len; run++)
        add_run(scene, table, run, names);
    if (scene->interactive)
        contents->caption =
            g_strdup("Click a parameter to chart against it. A chosen site gives its own time.");
    contents->plot =
        plot_new(table, variable_column(table, scene->pane.orders[PANE_RUNS].column - 1, end),
                 scene->preferences.palette);
}
