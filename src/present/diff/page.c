/* The comparison for people. */
#include <math.h>

#include "present/diff/pages.h"
#include "present/source_lines.h"
#include "present/words.h"
#include "trace/text.h"

enum { ROWS_SHOWN = 10 };

/* Of the longer side's duration: anything smaller is not worth a row, unless all are wanted. */
static const double NEGLIGIBLE_SHARE = 0.002;
static const double DISTURBING_SHARE = 0.1;

char *diff_pair_name(struct pair pair)
{
    const struct candidate *subject = pair_subject(pair);
    g_autofree char *label = site_label(subject->site);

    if (subject->kind == KIND_NONE)
        return g_strdup("outside any site");
    if (subject->site->device)
        return g_strdup_printf("%s [%s]", label, subject->site->device);
    if (subject->site->name)
        return g_steal_pointer(&label);
    return construct_title(subject->kind, subject->site);
}

static void add_verdict(struct page *page, const struct change *change)
{
    g_autofree char *interval = g_strdup_printf(" (95%% interval %+.1f%% to %+.1f%%)",
                                                change->low_percent, change->high_percent);

    page_add(page_about(page, TOPIC_TITLE), ITEM_LINE, "%s: NEW takes %.1f%% %s time than OLD%s.",
             verdict_name(change->verdict), fabs(change->percent),
             change->percent < 0 ? "less" : "more", change->has_interval ? interval : "");
    page_about(page, TOPIC_CAVEATS);
    if (change->verdict != VERDICT_UNDECIDED)
        return;
    if (change->has_interval) {
        page_add(page, ITEM_LINE,
                 "That may be noise. More runs, or a quieter machine, would narrow the interval.");
    } else {
        page_add(page, ITEM_LINE, "That may be noise. A verdict needs %d finished runs a side",
                 FEWEST_RUNS);
        page_add_hint(page, ": omptlog run --repeat 5 -o DIR PROGRAM");
    }
}

static void add_time(struct table *table, const char *sign, double ns)
{
    g_autofree char *text = isnan(ns) ? g_strdup("") : text_duration(llround(ns));

    table_add(table, "%s%s", *text ? sign : "", text);
}

static void add_run_set(struct table *table, const char *side, const char *path,
                        const struct run_set *set)
{
    table_add(table, "%s", side);
    table_add(table, "%u", run_set_size(set));
    if (set->threads > 0)
        table_add(table, "%u", set->threads);
    else
        table_add(table, "-");
    add_time(table, "", run_set_duration_ns(set));
    add_time(table, "", (double)set->shortest_ns);
    add_time(table, "", (double)set->longest_ns);
    table_add(table, "%s", path);
}

static void add_difference(struct table *table, struct difference difference)
{
    add_time(table, "", difference.old_ns);
    add_time(table, "", difference.new_ns);
    add_time(table, difference.change_ns > 0 ? "+" : "", difference.change_ns);
    add_time(table, "+-", difference.margin_ns);
}

static void add_headings(struct table *table, const struct comparison *comparison,
                         const char *subject)
{
    table_add_words(table, subject, "OLD", "NEW", "change",
                    comparison->change.has_interval ? "noise" : "", NULL);
}

static void add_classes(struct page *page, const struct comparison *comparison, struct pair pair)
{
    struct table *table = table_new("lrrrr");

    add_headings(table, comparison, "class");
    for (int i = 0; i < CLASS_COUNT; i++) {
        struct difference difference = pair_difference(comparison, pair, i);
        bool measured = comparison_has_class(comparison, i);

        if ((measured || class_is_mpi(i)) && difference.old_ns == 0 && difference.new_ns == 0)
            continue;
        table_add(table, "%s", time_class_label(i));
        if (measured)
            add_difference(table, difference);
        else
            table_add_words(table, "", "", "not measured", "", NULL);
    }
    page_add_table(page, table);
}

static void add_disturbance(struct page *page, const struct comparison *comparison)
{
    struct difference preempted =
        pair_difference(comparison, comparison_program(comparison), CLASS_PREEMPTED);

    if (preempted.old_ns > DISTURBING_SHARE * run_set_duration_ns(comparison->old) ||
        preempted.new_ns > DISTURBING_SHARE * run_set_duration_ns(comparison->new))
        page_add(
            page, ITEM_LINE,
            "Threads often waited for a CPU: the change may be the machine's, not the program's.");
}

static void add_ratio(struct table *table, double ratio, const char *unit)
{
    if (isfinite(ratio))
        table_add(table, "%.2f%s", ratio, unit);
    else
        table_add(table, "-");
}

static void add_remark(struct table *table, const struct comparison *comparison, struct pair pair,
                       bool has_classes)
{
    g_autoptr(GString) remark = g_string_new(NULL);

    if (!pair.old || !pair.new) {
        table_add(table, "only in %s", pair.old ? "OLD" : "NEW");
        return;
    }
    g_autofree char *was = site_bare_label(pair.old->candidate.site);
    g_autofree char *is = site_bare_label(pair.new->candidate.site);

    if (has_classes)
        g_string_append(remark, time_class_label(pair_main_class(comparison, pair)));
    if (!g_str_equal(was, is))
        g_string_append_printf(remark, " (was %s)", was);
    table_add(table, "%s", remark->str);
}

static void add_pair(struct table *table, const struct comparison *comparison, struct pair pair,
                     bool has_classes)
{
    g_autofree char *name = diff_pair_name(pair);
    struct scaling scaling = pair_scaling(comparison, pair);

    table_add(table, "%s", name);
    add_difference(table, pair_difference(comparison, pair, ALL_CLASSES));
    if (comparison_scales(comparison)) {
        add_ratio(table, scaling.speedup, "x");
        add_ratio(table, scaling.efficiency, "");
        add_ratio(table, scaling.work_growth, "x");
    }
    add_remark(table, comparison, pair, has_classes);
}

static bool is_negligible(const struct comparison *comparison, struct pair pair)
{
    double least_ns = NEGLIGIBLE_SHARE * fmax(run_set_duration_ns(comparison->old),
                                              run_set_duration_ns(comparison->new));
    struct difference time = pair_difference(comparison, pair, ALL_CLASSES);

    return time.old_ns < least_ns && time.new_ns < least_ns;
}

static void add_pairs(struct page *page, const struct comparison *comparison, const GArray *pairs,
                      bool all)
{
    if (pairs->len == 0)
        return;
    bool has_classes = pairs == comparison->sites;
    struct table *table = table_new(comparison_scales(comparison) ? "lrrrrrrrl" : "lrrrrl");
    unsigned shown = 0;

    add_headings(table, comparison, has_classes ? "site" : "named region");
    if (comparison_scales(comparison))
        table_add_words(table, "speed-up", "efficiency", "total work", NULL);
    table_add(table, "%s", has_classes ? "mostly in" : "");
    for (unsigned i = 0; i < pairs->len && (all || shown < ROWS_SHOWN); i++) {
        const struct pair *pair = &g_array_index(pairs, struct pair, i);

        if (all || !is_negligible(comparison, *pair)) {
            table_set_row_subject(table, pair);
            add_pair(table, comparison, *pair, has_classes);
            shown++;
        }
    }
    page_add_break(page);
    page_add_table(page, table);
    if (shown < pairs->len)
        page_add(page, ITEM_LINE, "and %u more; --all lists them", pairs->len - shown);
}

static void add_scaling(struct page *page, const struct comparison *comparison)
{
    struct scaling scaling = comparison_scaling(comparison);
    g_autofree char *work = g_strdup_printf(", total work %.2fx", scaling.work_growth);

    page_add_break(page);
    page_add(page, ITEM_LINE, "From %u to %u threads: speed-up %.2fx, efficiency %.2f%s.",
             comparison->old->threads, comparison->new->threads, scaling.speedup,
             scaling.efficiency, isfinite(scaling.work_growth) ? work : "");
}

static void add_sides(struct page *page, const struct comparison *comparison, const char *old_path,
                      const char *new_path)
{
    struct table *table = table_new("lrrrrrl");

    table_add_words(table, "", "runs", "threads", "mean", "shortest", "longest", "", NULL);
    add_run_set(table, "OLD", old_path, comparison->old);
    add_run_set(table, "NEW", new_path, comparison->new);
    page_add_break(page);
    page_add_table(page, table);
}

struct page *diff_page(const struct comparison *comparison, const char *old_path,
                       const char *new_path, bool all)
{
    struct page *page = page_new();

    add_verdict(page, &comparison->change);
    add_disturbance(page_about(page, TOPIC_CAVEATS), comparison);
    add_sides(page_about(page, TOPIC_RUNS), comparison, old_path, new_path);
    if (comparison_scales(comparison))
        add_scaling(page, comparison);
    if (comparison_has_class(comparison, CLASS_WORK)) {
        page_add_break(page_about(page, TOPIC_TIME));
        page_add(page, ITEM_LINE, "Time is per thread, so that the rows add up to a run.");
        page_add_break(page);
        add_classes(page, comparison, comparison_program(comparison));
    }
    add_pairs(page_about(page, TOPIC_SITES), comparison, comparison->sites, all);
    if (comparison->hides_loop_work) {
        page_add(page, ITEM_LINE,
                 "gcc does not show static loops, so a loop that only one side shows has its");
        page_add(page, ITEM_LINE, "work in its region's row.");
    }
    add_pairs(page_about(page, TOPIC_REGIONS), comparison, comparison->regions, all);
    return page;
}

struct page *pair_page(const struct comparison *comparison, struct pair pair)
{
    const struct site *site = pair_subject(pair)->site;
    const struct run *run = run_set_newest(pair.new ? comparison->new : comparison->old);
    g_autofree char *name = diff_pair_name(pair);
    struct page *page = page_new();

    page_add(page_about(page, TOPIC_TITLE), ITEM_LINE, "%s", name);
    if (site->file) {
        page_add(page, ITEM_LINE, "%s", site->file);
        page_add_source(page_about(page, TOPIC_DETAILS), site, run);
    }
    page_add_break(page_about(page, TOPIC_TIME));
    add_classes(page, comparison, pair);
    return page;
}
