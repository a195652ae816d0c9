/*
 * The timeline's frame and data, which assets/timeline.js draws. A row has a text for each layer,
 * with one digit of base 64 for each bin: the layer's share of it, from 0 to 63. Another has two
 * digits for each bin, which number its main site.
 */
#include <math.h>

#include "analysis/losses/figures.h"
#include "present/html/parts.h"
#include "present/words.h"

enum { BASE = 64, MOST_SITES = 500, MOST_NAME_CHARACTERS = 80, FINDINGS_MARKED = 9 };

static const char DIGITS[BASE + 1] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

struct layer_look {
    const char *label;
    const char *name; /* of the class whose colour it has, or one that the style sheet knows */
};

struct drawing {
    struct html *html;
    const struct activity_grid *grid;
    size_t joined;    /* how many of the grid's bins make one */
    GPtrArray *sites; /* those that have been numbered, from 1 */
    GHashTable *numbers;
};

static struct layer_look look_like(enum time_class which, const char *label)
{
    return (struct layer_look){label ? label : time_class_label(which), time_class_name(which)};
}

static struct layer_look look_of(int layer)
{
    if (layer == LAYER_UNRECORDED)
        return (struct layer_look){"no timeline", "unrecorded"};
    if (layer == LAYER_DROPPED)
        return (struct layer_look){"underlined: drawn from totals", "dropped"};
    if (layer >= FIRST_CLASS_LAYER)
        return look_like(layer - FIRST_CLASS_LAYER, NULL);
    switch ((enum activity)layer) {
    case ACTIVITY_IDLE:
        return (struct layer_look){"idle", "idle"};
    case ACTIVITY_WORK:
        return look_like(CLASS_WORK, NULL);
    case ACTIVITY_RUNTIME:
        return look_like(CLASS_RUNTIME, "fork and join");
    case ACTIVITY_FLUSH:
        return look_like(CLASS_TRACER, NULL);
    case ACTIVITY_MUTEX:
        return look_like(CLASS_LOCK, NULL);
    case ACTIVITY_BARRIER:
        return look_like(CLASS_IMBALANCE, "at a barrier");
    case ACTIVITY_TASKWAIT:
        return look_like(CLASS_STARVED, "waiting for tasks");
    case ACTIVITY_MPI:
        return look_like(CLASS_MPI, NULL);
    case ACTIVITY_MPI_WAIT:
        return look_like(CLASS_MPI_WAIT, NULL);
    case ACTIVITY_SAME:
        break;
    }
    g_assert_not_reached();
}

/* From the bottom of a row up: work, what was taken out of it, the waits, and last nothing at all.
 */
static int layer_in_turn(int turn)
{
    enum { FIRST_WAIT = ACTIVITY_WORK + 1, WAITS = FIRST_CLASS_LAYER - FIRST_WAIT };

    if (turn <= CLASS_COUNT)
        return turn == 0 ? ACTIVITY_WORK : FIRST_CLASS_LAYER + turn - 1;
    if (turn >= LAYER_UNRECORDED)
        return turn;
    turn -= CLASS_COUNT + 1;
    return turn < WAITS ? FIRST_WAIT + turn : ACTIVITY_IDLE;
}

static void add_legend(struct html *html, const struct activity_grid *grid)
{
    html_put(html, "<ul class=\"legend\">");
    for (int turn = 0; turn < LAYER_COUNT; turn++) {
        const int layer = layer_in_turn(turn);
        bool occurs = false;

        for (size_t row = 0; row < grid->rows->len; row++)
            occurs |= activity_grid_row(grid, row)->time_ns[layer] != NULL;
        if (occurs)
            html_put(html, "<li class=\"class-%s\" data-layer=\"%d\"><span>%s</span> <b></b>",
                     look_of(layer).name, layer, look_of(layer).label);
    }
    html_put(html, "</ul>\n");
}

/* What rounding takes from one bin goes to the next, so that small shares survive in the sum. */
static void put_layer(const struct drawing *drawing, const struct grid_row *row, int layer)
{
    const struct activity_grid *grid = drawing->grid;
    const double full_ns = (double)grid->bin_ns * (double)drawing->joined * row->lanes->len;
    double owed = 0;

    html_put(drawing->html, " data-layer-%d=\"", layer);
    for (size_t first = 0; first < grid->bins; first += drawing->joined) {
        double ns = 0;

        for (size_t bin = first; bin < MIN(first + drawing->joined, grid->bins); bin++)
            ns += row->time_ns[layer][bin];
        owed += (BASE - 1) * ns / full_ns;
        const long digit = ns > 0 ? CLAMP(lround(owed), 0, BASE - 1) : 0;

        owed -= (double)digit;
        g_string_append_c(drawing->html->out, DIGITS[digit]);
    }
    html_put(drawing->html, "\"");
}

static unsigned number_of(const struct drawing *drawing, uint32_t site)
{
    void *key = GUINT_TO_POINTER(site);

    if (site != 0 && drawing->sites->len < MOST_SITES &&
        !g_hash_table_contains(drawing->numbers, key)) {
        g_ptr_array_add(drawing->sites, (void *)trace_site(drawing->grid->run->trace, site));
        g_hash_table_insert(drawing->numbers, key, GUINT_TO_POINTER(drawing->sites->len));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(drawing->numbers, key));
}

static void put_main_sites(const struct drawing *drawing, const struct grid_row *row)
{
    html_put(drawing->html, " data-sites=\"");
    for (size_t first = 0; first < drawing->grid->bins; first += drawing->joined) {
        struct main_site best = {0};

        for (size_t bin = first; bin < MIN(first + drawing->joined, drawing->grid->bins); bin++)
            if (row->main_sites[bin].time_ns > best.time_ns)
                best = row->main_sites[bin];
        const unsigned number = number_of(drawing, best.site);

        g_string_append_c(drawing->html->out, DIGITS[number / BASE]);
        g_string_append_c(drawing->html->out, DIGITS[number % BASE]);
    }
    html_put(drawing->html, "\"");
}

static char *row_title(const struct grid_row *row)
{
    const struct lane *first = row->lanes->pdata[0];
    const struct lane *last = row->lanes->pdata[row->lanes->len - 1];
    g_autofree char *title = lane_title(first);

    if (first == last)
        return g_steal_pointer(&title);
    if (first->process->rank >= 0 && first->process->rank != last->process->rank)
        return g_strdup_printf("ranks %d to %d", first->process->rank, last->process->rank);
    return g_strdup_printf("%s +%u", title, row->lanes->len - 1);
}

static void add_rows(struct drawing *drawing)
{
    struct html *html = drawing->html;

    drawing->sites = g_ptr_array_new();
    drawing->numbers = g_hash_table_new(NULL, NULL);
    html_put(html,
             "<ol class=\"rows\" data-start=\"%" G_GINT64_FORMAT "\" data-end=\"%" G_GINT64_FORMAT
             "\" data-bin=\"%" G_GINT64_FORMAT "\">",
             drawing->grid->range.start_ns, drawing->grid->range.end_ns,
             drawing->grid->bin_ns * (int64_t)drawing->joined);
    for (size_t i = 0; i < drawing->grid->rows->len; i++) {
        const struct grid_row *row = activity_grid_row(drawing->grid, i);
        g_autofree char *title = row_title(row);

        html_put(html, "<li data-threads=\"%u\"", row->lanes->len);
        for (int layer = 0; layer < LAYER_COUNT; layer++)
            if (row->time_ns[layer])
                put_layer(drawing, row, layer);
        put_main_sites(drawing, row);
        html_put(html, ">");
        html_put_clipped(html, title, MOST_NAME_CHARACTERS);
        html_put(html, "</li>\n");
    }
    html_put(html, "</ol><ol class=\"sites\" hidden>");
    for (size_t i = 0; i < drawing->sites->len; i++) {
        g_autofree char *description = site_description(drawing->sites->pdata[i]);

        html_put(html, "<li>");
        html_put_clipped(html, description, MOST_NAME_CHARACTERS);
    }
    html_put(html, "</ol>\n");
    g_ptr_array_unref(drawing->sites);
    g_hash_table_unref(drawing->numbers);
}

/* Joins ever more bins until they fit. */
static void add_data(struct html *html, const struct activity_grid *grid)
{
    struct drawing drawing = {html, grid};
    const size_t start = html->out->len;

    do {
        g_string_truncate(html->out, start);
        drawing.joined++;
        add_rows(&drawing);
    } while (html->out->len - start > MOST_TIMELINE_IN_HTML);
    html->figure_bytes += html->out->len - start;
}

static void put_instance(struct html *html, struct instance instance)
{
    html_put(html, " data-from=\"%" G_GINT64_FORMAT "\" data-to=\"%" G_GINT64_FORMAT "\"",
             instance.start_ns, instance.end_ns);
}

void html_put_timeline_link(struct html *html, struct instance instance, const char *words)
{
    if (!html->has_timeline || !instance.lane)
        return;
    html_put(html, "<button class=\"link scripted\"");
    put_instance(html, instance);
    html_put(html, ">%s</button>", words);
}

void html_add_timeline(struct html *html, const struct activity_grid *grid,
                       const struct report *report)
{
    if (!html->has_timeline)
        return;
    html_begin_section(html, "timeline", "Timeline");
    html_put(html,
             "<noscript><p class=\"aside\">The timeline needs JavaScript.</p></noscript>"
             "<div class=\"timeline scripted\"><p class=\"tools\">"
             "<button data-do=\"in\">Zoom in</button><button data-do=\"out\">Zoom out</button>"
             "<button data-do=\"earlier\" aria-label=\"Earlier\">&larr;</button>"
             "<button data-do=\"later\" aria-label=\"Later\">&rarr;</button>"
             "<button data-do=\"all\">All</button><output></output></p>\n<div class=\"marks\">");
    for (size_t i = 0; i < MIN(report->findings->len, FINDINGS_MARKED); i++) {
        html_put(html, "<button class=\"number\" title=\"The worst case of finding %zu\"", i + 1);
        put_instance(html, report_finding(report, i)->worst);
        html_put(html, ">%zu</button>", i + 1);
    }
    html_put(html, "</div>\n");
    add_data(html, grid);
    html_put(html,
             "<div class=\"plot\" tabindex=\"0\" role=\"img\" aria-label=\"What each thread did "
             "over time\"><canvas></canvas><div class=\"band\" hidden></div></div>"
             "<div class=\"ruler\"></div>\n");
    add_legend(html, grid);
    html_put(html,
             "<p class=\"readout\">Drag across a stretch to zoom in. Point at a thread to see "
             "what it did.</p></div>\n");
    html_end_section(html);
}
