/* The comparison as a document. */
#include <math.h>

#include "present/diff/pages.h"
#include "present/html/documents.h"
#include "present/html/items.h"
#include "present/html/parts.h"
#include "present/words.h"
#include "trace/text.h"

enum { SITES_IN_DEPTH = 40, CHANGES_CHARTED = 8, MOST_DOTS = 200 };

static const struct pair *pair_at(const GArray *pairs, size_t index)
{
    return &g_array_index(pairs, struct pair, index);
}

static void add_site_dialogs(struct html *html, const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->sites->len; i++) {
        const struct pair *pair = pair_at(comparison->sites, i);

        html_add_dialog(html, pair, i < SITES_IN_DEPTH ? pair_page(comparison, *pair) : NULL,
                        pair_subject(*pair)->site);
    }
}

static void add_dots(struct html *html, const char *side, const struct run_set *set, double full_ns)
{
    html_put(html, "<div class=\"side\"><span>%s</span><div class=\"dots\">", side);
    for (size_t i = 0; i < MIN(run_set_size(set), MOST_DOTS); i++) {
        const struct run *run = set->selection.runs->pdata[i];

        html_put(html, "<i style=\"left:%.2f%%\" title=\"%s\"></i>",
                 100 * (double)run->duration_ns / full_ns, DURATION(run->duration_ns));
    }
    html_put(html, "</div><span class=\"figure\">%s</span></div>\n",
             DURATION(run_set_duration_ns(set)));
}

static void add_runs(struct html *html, const struct comparison *comparison,
                     const struct page *page)
{
    const double full_ns =
        (double)MAX(MAX(comparison->old->longest_ns, comparison->new->longest_ns), 1);

    html_begin_section(html, "runs", "Runs");
    html_put(html, "<p class=\"aside\">Each dot is a run, on an axis from 0 to %s.</p>",
             DURATION(full_ns));
    add_dots(html, "OLD", comparison->old, full_ns);
    add_dots(html, "NEW", comparison->new, full_ns);
    html_add_topic(html, page, TOPIC_RUNS);
    html_end_section(html);
}

static void add_classes(struct html *html, const struct comparison *comparison,
                        const struct page *page)
{
    static const char *const names[] = {"OLD", "NEW"};
    double time_ns[2][CLASS_COUNT];
    double either_ns[CLASS_COUNT];
    double sums_ns[2] = {0};

    if (!comparison_has_class(comparison, CLASS_WORK))
        return;
    for (int i = 0; i < CLASS_COUNT; i++) {
        const struct difference time =
            pair_difference(comparison, comparison_program(comparison), i);

        sums_ns[0] += time_ns[0][i] = time.old_ns;
        sums_ns[1] += time_ns[1][i] = time.new_ns;
        either_ns[i] = time.old_ns + time.new_ns;
    }
    html_begin_section(html, "classes", "Classes");
    for (int side = 0; side < 2; side++) {
        html_put(html, "<div class=\"side\"><span>%s</span>", names[side]);
        html_add_class_bar(html, time_ns[side], fmax(sums_ns[0], sums_ns[1]));
        html_put(html, "</div>\n");
    }
    html_add_class_legend(html, either_ns);
    html_add_topic(html, page, TOPIC_TIME);
    html_end_section(html);
}

/* A change has a colour only if it is larger than the noise. */
static void add_change(struct html *html, const struct comparison *comparison, struct pair pair,
                       double full_ns)
{
    const struct difference time = pair_difference(comparison, pair, ALL_CLASSES);
    const bool is_sure = fabs(time.change_ns) > time.margin_ns;
    const double width = 50 * fabs(time.change_ns) / full_ns;
    g_autofree char *name = diff_pair_name(pair);

    html_put(html, "<div class=\"change\">");
    html_put_element(html, "span", NULL, name);
    html_put(html,
             "<div><i class=\"%s\" style=\"left:%.1f%%;width:%.1f%%\"></i></div>"
             "<span class=\"figure\">%s%s</span></div>\n",
             !is_sure             ? "unsure"
             : time.change_ns < 0 ? "faster"
                                  : "slower",
             time.change_ns < 0 ? 50 - width : 50, width, time.change_ns > 0 ? "+" : "",
             DURATION(time.change_ns));
}

static double size_of_change_ns(const struct comparison *comparison, size_t index)
{
    return fabs(
        pair_difference(comparison, *pair_at(comparison->sites, index), ALL_CLASSES).change_ns);
}

static void add_largest_changes(struct html *html, const struct comparison *comparison)
{
    const size_t count = MIN(comparison->sites->len, CHANGES_CHARTED);
    const double full_ns = count > 0 ? size_of_change_ns(comparison, 0) : 0;

    if (full_ns < 1)
        return;
    html_begin_section(html, "changes", "Largest changes");
    for (size_t i = 0; i < count && size_of_change_ns(comparison, i) >= full_ns / 100; i++)
        add_change(html, comparison, *pair_at(comparison->sites, i), full_ns);
    html_put(html, "<ul class=\"legend\"><li class=\"faster\">less time<li class=\"slower\">more "
                   "time<li class=\"unsure\">may be noise</ul>\n");
    html_end_section(html);
}

char *diff_html(const struct comparison *comparison, const char *old_path, const char *new_path)
{
    struct html *html = html_new(NULL);
    struct page *page = diff_page(comparison, old_path, new_path, true);
    g_auto(GStrv) warnings = diff_warnings(comparison);
    g_autofree char *sides = g_strdup_printf("%s \u2192 %s", old_path, new_path);
    g_autofree char *heading = text_printable(sides);

    for (char **warning = warnings; *warning; warning++)
        page_add(page_about(page, TOPIC_CAVEATS), ITEM_SENTENCE, "%s", *warning);
    add_site_dialogs(html, comparison);
    html_put_element(html, "h1", NULL, heading);
    html_add_origin(html, run_set_newest(comparison->old), "OLD");
    html_add_origin(html, run_set_newest(comparison->new), "NEW");
    html_put_contents(html);
    html_put(html, "<section id=\"verdict\" class=\"judged %s\">",
             verdict_name(comparison->change.verdict));
    html_add_topic(html, page, TOPIC_TITLE);
    html_end_section(html);
    html_add_caveats(html, page);
    add_runs(html, comparison, page);
    add_classes(html, comparison, page);
    add_largest_changes(html, comparison);
    html_add_section(html, page, TOPIC_SITES, "sites", "Sites");
    html_add_section(html, page, TOPIC_REGIONS, "regions", "Named regions");
    html_add_other_topics(html, page);
    page_free(page);
    return html_finish(html, sides, "diff");
}
