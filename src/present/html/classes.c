/* The classes of time as charts: for a run, and for each of its ranks. */
#include "analysis/losses/figures.h"
#include "base/order.h"
#include "present/html/parts.h"
#include "present/words.h"

enum { MOST_RANKS = 256 };

/* Thinner than a pixel. */
static const double LEAST_SHARE = 0.0005;

void html_add_class_bar(struct html *html, const double time[CLASS_COUNT], double whole)
{
    html_put(html, "<div class=\"stack\">");
    for (int turn = 0; turn < CLASS_COUNT; turn++) {
        const enum time_class which = time_class_in_turn(turn);

        if (time[which] > LEAST_SHARE * whole)
            html_put(html, "<i class=\"class-%s\" style=\"width:%.2f%%\" title=\"%s\"></i>",
                     time_class_name(which), 100 * time[which] / whole, time_class_label(which));
    }
    html_put(html, "</div>");
}

void html_add_class_legend(struct html *html, const double time[CLASS_COUNT])
{
    html_put(html, "<ul class=\"legend\">");
    for (int turn = 0; turn < CLASS_COUNT; turn++) {
        const enum time_class which = time_class_in_turn(turn);

        if (time[which] > 0)
            html_put(html, "<li class=\"class-%s\">%s", time_class_name(which),
                     time_class_label(which));
    }
    html_put(html, "</ul>\n");
}

void html_add_classes(struct html *html, const struct item *items, size_t count)
{
    double shares[CLASS_COUNT] = {0};

    for (size_t i = 0; i < count; i++)
        shares[items[i].time_class.which] = items[i].share;
    html_add_class_bar(html, shares, 1);
    html_put(html, "<ul class=\"classes\">");
    for (const struct item *item = items; item < items + count; item++)
        html_put(html, "<li class=\"class-%s%s\"><span>%s</span> <b>%s</b>",
                 time_class_name(item->time_class.which), item->share < LEAST_SHARE ? " faint" : "",
                 item->label, item->text);
    html_put(html, "</ul>\n");
}

static double rank_share(const struct rank_profile *rank, enum time_class which)
{
    double all_ns = 0;

    for (int i = 0; i < CLASS_COUNT; i++)
        all_ns += (double)rank->time_ns[i];
    return all_ns > 0 ? (double)rank->time_ns[which] / all_ns : 0;
}

static int by_work(const void *a, const void *b)
{
    const double left = rank_share(a, CLASS_WORK);
    const double right = rank_share(b, CLASS_WORK);

    return COMPARE(right, left);
}

/* Of very many, those that work most and least, in turns and the most extreme first. */
static GArray *ranks_to_show(const GArray *all)
{
    GArray *shown = g_array_new(FALSE, FALSE, sizeof(struct rank_profile));
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(struct rank_profile));

    if (all->len <= MOST_RANKS)
        return g_array_append_vals(shown, all->data, all->len);
    g_array_sort(g_array_append_vals(sorted, all->data, all->len), by_work);
    for (size_t i = 0; i < MOST_RANKS; i++)
        g_array_append_val(shown, g_array_index(sorted, struct rank_profile,
                                                i % 2 ? all->len - 1 - i / 2 : i / 2));
    return shown;
}

static void add_rank(struct html *html, const struct rank_profile *rank,
                     const double columns[CLASS_COUNT])
{
    double shares[CLASS_COUNT];

    for (int i = 0; i < CLASS_COUNT; i++)
        shares[i] = rank_share(rank, i);
    if (rank->rank >= 0)
        html_put(html, "<tbody><tr><td>rank %d<td class=\"wide\">", rank->rank);
    else
        html_put(html, "<tbody><tr><td>no rank<td class=\"wide\">");
    html_add_class_bar(html, shares, 1);
    for (int turn = 0; turn < CLASS_COUNT; turn++)
        if (columns[time_class_in_turn(turn)] > 0)
            html_put(html, "<td class=\"figure\">%.1f%%", 100 * shares[time_class_in_turn(turn)]);
    html_put(html, "\n");
}

void html_add_ranks(struct html *html, const struct report *report)
{
    static const double SHARE_WORTH_A_COLUMN = 0.01;
    g_autoptr(GArray) ranks = ranks_to_show(report->per_rank);
    double columns[CLASS_COUNT] = {0};
    size_t shown = 0;

    if (ranks->len < 2 || report_is_empty(report))
        return;
    for (size_t r = 0; r < ranks->len; r++)
        for (int i = 0; i < CLASS_COUNT; i++)
            columns[i] += rank_share(&g_array_index(ranks, struct rank_profile, r), i) >=
                          SHARE_WORTH_A_COLUMN;
    html_begin_section(html, "ranks", "Ranks");
    html_add_class_legend(html, columns);
    html_put(html, "<div class=\"table\"><table><thead><tr><th>rank<th>");
    for (int turn = 0; turn < CLASS_COUNT; turn++)
        if (columns[time_class_in_turn(turn)] > 0)
            html_put(html, "<th class=\"figure\">%s", time_class_label(time_class_in_turn(turn)));
    html_put(html, "</thead>\n");
    for (; shown < ranks->len && html_has_room(html); shown++)
        add_rank(html, &g_array_index(ranks, struct rank_profile, shown), columns);
    html_put(html, "</table></div>\n");
    if (ranks->len < report->per_rank->len)
        html_put(html, "<p class=\"aside\">These ranks work most and least.</p>");
    html_say_left_out(html, report->per_rank->len - shown, "rank");
    html_end_section(html);
}
