#include <math.h>
#include <stdlib.h>

#include "base/order.h"
#include "present/report/advice.h"
#include "present/report/ceiling.h"
#include "present/run_paths.h"
#include "present/scale/pages.h"
#include "present/words.h"

enum { FINDINGS_SHOWN = 5 };

/* Of the ideal speed-up. */
static const double LEAST_LOSS_SHOWN = 0.01;
static const double GOOD_EFFICIENCY = 0.85;

struct word step_words(const struct step *step)
{
    struct word word;

    g_snprintf(word.text, sizeof word.text,
               step->ranks > 1 ? "%u thread%s in %u ranks" : "%u thread%s", step->threads,
               plural(step->threads), step->ranks);
    return word;
}

static void add_caveats(struct page *page, const struct run_series *series)
{
    const struct report *report = step_report(series_last(series));

    if (series->failed->len > 0)
        page_add(page, ITEM_SENTENCE, "Left out: %u run%s that failed or did not finish.",
                 series->failed->len, plural(series->failed->len));
    if (series->unlike > 0)
        page_add(page, ITEM_SENTENCE,
                 "Left out: %u earlier run%s of another build, command or name.", series->unlike,
                 plural(series->unlike));
    if (series->commands_differ)
        page_add(
            page, ITEM_SENTENCE,
            "The arguments differ with the threads. All this supposes that the work does not.");
    if (report->covered_ns < report->wall_ns)
        page_add(page, ITEM_SENTENCE,
                 "Times are of whole runs. Losses are from the %s that was recorded, and gains are "
                 "of that part.",
                 PERCENT(1 / report_to_whole_run(report)));
}

static void add_title(struct page *page, const struct run_series *series)
{
    const struct step *last = series_last(series);
    const struct report *report = step_report(last);
    g_autoptr(GString) text = g_string_new(report->run->name);

    g_string_append(text, "   ");
    if (series_step(series, 0)->threads < last->threads)
        g_string_append_printf(text, "%u to ", series_step(series, 0)->threads);
    g_string_append_printf(text, "%u thread%s", last->threads, plural(last->threads));
    if (report->cpus > 0)
        g_string_append_printf(text, " on %u CPU%s", report->cpus, plural(report->cpus));
    page_add(page, ITEM_TITLE, "%s", text->str);
}

static void add_verdict(struct page *page, const struct run_series *series)
{
    const struct step *best = series_best(series);

    if (best == series_step(series, 0))
        page_add(page, ITEM_SENTENCE, "Best on %s: more gain nothing.", step_words(best).text);
    else
        page_add(page, ITEM_SENTENCE, "Best on %s, %.2fx as fast as on %u%s.",
                 step_words(best).text, step_speedup(series, best), series_step(series, 0)->threads,
                 best->threads < series_last(series)->threads ? ": more gain nothing" : "");
}

static void add_ignored_variable(struct page *page, const struct step *step)
{
    page_add(page, ITEM_SENTENCE,
             "The program does not follow OMP_NUM_THREADS: from %u to %u, it ran on %s. Look for "
             "omp_set_num_threads, a num_threads clause, OMP_THREAD_LIMIT or an option of its own.",
             step->least_asked, step->most_asked, step_words(step).text);
}

static void add_with_noise(struct table *table, const char *value, double noise)
{
    table_add(table, "%s", value);
    table_add(table, "%s%s", isnan(noise) ? "" : "+-", isnan(noise) ? "" : PERCENT(noise));
}

static void add_steps(struct page *page, const struct run_series *series)
{
    bool has_ranks = false;

    for (unsigned i = 0; i < series->steps->len; i++)
        has_ranks |= series_step(series, i)->ranks > 1;
    struct table *table = table_new(has_ranks ? "rrrrlrlr" : "rrrlrlr");

    table_add_words(table, "threads", has_ranks ? "ranks" : NULL, NULL);
    table_add_words(table, "runs", "time", "", "speed-up", "", "efficiency", NULL);
    for (unsigned i = 0; i < series->steps->len; i++) {
        const struct step *step = series_step(series, i);
        g_autofree char *speedup = g_strdup_printf("%.2f", step_speedup(series, step));

        table_add_words(table, COUNT(step->threads), has_ranks ? COUNT(step->ranks) : NULL, NULL);
        table_add(table, "%u", step->runs->len);
        add_with_noise(table, DURATION(step_wall_ns(step)), step_noise(step));
        add_with_noise(table, speedup, step_speedup_noise(series, step));
        table_add(table, "%s", PERCENT(step_efficiency(series, step)));
    }
    page_add_break(page);
    page_add_table(page, table);
    page_add_break(page);
}

struct lost_speedup {
    enum time_class which;
    double amount;
};

static int by_amount(const void *a, const void *b)
{
    const struct lost_speedup *first = a;
    const struct lost_speedup *second = b;

    if (first->amount != second->amount)
        return COMPARE(second->amount, first->amount);
    return (int)first->which - (int)second->which;
}

static void add_lost_speedup(struct page *page, const struct run_series *series)
{
    const struct step *last = series_last(series);
    const double ideal = step_ideal_speedup(series, last);
    const double missing = ideal - step_speedup(series, last);
    struct lost_speedup lost[CLASS_COUNT];

    if (missing < 2 * LEAST_LOSS_SHOWN * ideal)
        return;
    for (int i = 0; i < CLASS_COUNT; i++)
        lost[i] = (struct lost_speedup){i, step_lost_speedup(series, last, i)};
    qsort(lost, CLASS_COUNT, sizeof *lost, by_amount);
    page_add(page, ITEM_LINE,
             "On %s, %.2f of a speed-up of %.3g is lost to:", step_words(last).text, missing,
             ideal);
    for (int i = 0; i < CLASS_COUNT; i++) {
        g_autofree char *amount = g_strdup_printf("%.2f", lost[i].amount);
        const char *label = lost[i].which != CLASS_WORK ? time_class_label(lost[i].which)
                            : lost[i].amount > 0        ? "more work"
                                                        : "less work";

        if (i == 0 || fabs(lost[i].amount) >= LEAST_LOSS_SHOWN * ideal)
            page_add_row(page, ITEM_BAR, label, NULL, amount)->share =
                CLAMP(lost[i].amount / ideal, 0, 1);
    }
    page_add_break(page);
}

static void add_findings(struct page *page, const struct run_series *series, size_t limit)
{
    const struct step *last = series_last(series);
    const size_t count = series->findings->len;

    for (size_t i = 0; i < MIN(count, limit); i++)
        page_add_finding(page, step_report(last), i, series_finding(series, i));
    if (count > limit)
        page_add(page, ITEM_MORE, "and %zu more: see --all", count - limit);
    else if (count == 0 && step_efficiency(series, last) >= GOOD_EFFICIENCY)
        page_add(page, ITEM_SENTENCE, "No loss grows with the threads enough to name.");
    else if (count == 0)
        page_add(page, ITEM_SENTENCE,
                 "No one site loses enough, and surely enough, to name. Longer or more runs may.");
    page_add_break(page);
}

static void add_notes(struct page *page, const struct run_series *series)
{
    const struct step *last = series_last(series);
    const unsigned cpus = step_report(last)->host.cpus;

    if (series->steps->len > 1 && (last->runs->len < 2 || series_step(series, 0)->runs->len < 2))
        page_add(page, ITEM_SENTENCE, "A single run does not show the noise: add --repeat 3.");
    if (cpus > 0 && step_report(last)->host.threads > cpus)
        page_add(page, ITEM_SENTENCE, "Beyond %u, threads have to share the CPUs.", cpus);
}

static void add_next_step(struct page *page, const struct run *run)
{
    g_autofree char *path = run_path(run);
    g_autofree char *words = run_shell_words(run);

    /* Only the viewer takes several paths. */
    page_add(page, ITEM_LINE, "Next: %s %s", path ? "omptlog report" : "tlogview", words);
}

struct page *scale_page(const struct run_series *series, bool every_finding)
{
    struct page *page = page_new();
    const struct step *last = series_last(series);

    add_caveats(page_about(page, TOPIC_CAVEATS), series);
    add_title(page_about(page, TOPIC_TITLE), series);
    for (unsigned i = 0; i < series->steps->len; i++)
        if (step_ignores_variable(series_step(series, i)))
            add_ignored_variable(page_about(page, TOPIC_CAVEATS), series_step(series, i));
    if (series->steps->len > 1)
        add_verdict(page_about(page, TOPIC_TIME), series);
    add_steps(page_about(page, TOPIC_RUNS), series);
    if (last->threads > series_step(series, 0)->threads) {
        add_lost_speedup(page_about(page, TOPIC_EFFICIENCY), series);
        add_findings(page_about(page, TOPIC_FINDINGS), series,
                     every_finding ? SIZE_MAX : FINDINGS_SHOWN);
    }
    add_notes(page_about(page, TOPIC_NOTES), series);
    /* Work that more threads have inflated would raise it. */
    if (series->steps->len > 1 && last->ranks == series_step(series, 0)->ranks)
        page_add_ceiling(page_about(page, TOPIC_EFFICIENCY), step_report(series_step(series, 0)));
    add_next_step(page_about(page, TOPIC_NEXT_STEP), step_report(last)->run);
    return page;
}
