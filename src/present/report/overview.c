
#include "base/order.h"
#include "present/report/advice.h"
#include "present/report/ceiling.h"
#include "present/report/hot_lines.h"
#include "present/report/notes.h"
#include "present/report/pages.h"
#include "present/run_paths.h"
#include "present/words.h"
#include "trace/text.h"

enum { FINDINGS_SHOWN = 5, PATH_SITES = 3 };

static const double PATH_SHARE_NAMED = 0.05;

static const struct process *find_process(const struct run *run,
                                          bool (*matches)(const struct process *))
{
    for (size_t i = 0; i < run->processes->len; i++)
        if (matches(run_process(run, i)))
            return run_process(run, i);
    return NULL;
}

static bool is_cut_short(const struct process *process)
{
    return process->abrupt || process->running;
}

static bool had_another_runtime(const struct process *process)
{
    return !process_can_see(process, CAPABILITY_OWN_RUNTIME);
}

static void add_abrupt_end(struct page *page, const struct process *process)
{
    page_add(page, ITEM_SENTENCE, "The program ended abruptly%s",
             process->end_is_unknown ? ", at an unknown time after its last event" : "");
    page_add_hint(page, ". To see where each thread was: omptlog info");
}

static void add_caveats(struct page *page, const struct report *report)
{
    const struct process *truncated = run_first_truncated(report->run);
    const struct process *cut_short = find_process(report->run, is_cut_short);
    int64_t range_ns = report->range.end_ns - report->range.start_ns;
    g_autofree char *truncation = truncated ? process_truncation_text(truncated) : NULL;

    if (report->covered_ns > 0 && report->covered_ns < report->wall_ns)
        page_add(page, ITEM_SENTENCE, "This covers %s of the run, from %s to %s%s.",
                 PERCENT((double)report->covered_ns / (double)report->wall_ns),
                 DURATION(report->range.start_ns), DURATION(report->range.end_ns),
                 report->covered_ns < range_ns ? ", less what was not recorded" : "");
    if (report->timeline_ns < report->covered_ns)
        page_add(page, ITEM_SENTENCE,
                 "Classes and gains are estimated from exact totals and %s of timeline (%s).",
                 DURATION(report->timeline_ns),
                 PERCENT((double)report->timeline_ns / (double)report->covered_ns));
    else if (truncation)
        page_add(page, ITEM_SENTENCE, "The trace was %s.", truncation);
    if (cut_short && cut_short->out_of_sight)
        page_add(page, ITEM_SENTENCE, "The program may still be running on another host.");
    else if (cut_short && cut_short->running)
        page_add(page, ITEM_SENTENCE, "The program is still running.");
    else if (cut_short)
        add_abrupt_end(page, cut_short);
}

static void add_title(struct page *page, const struct report *report)
{
    const struct run *run = report->run;
    g_autoptr(GString) text = g_string_new(run->name);

    if (report->threads > 0) {
        g_string_append_printf(text, "   %u thread%s", report->threads, plural(report->threads));
        if (run->processes->len > 1)
            g_string_append_printf(text, " in %u processes", run->processes->len);
        if (report->cpus > 0)
            g_string_append_printf(text, " on %u CPU%s", report->cpus, plural(report->cpus));
    }
    g_string_append(text, "   ");
    /* Gains are of the time covered, so that is what they must stand beside. */
    if (report->covered_ns > 0 && report->covered_ns < report->wall_ns)
        g_string_append_printf(text, "%s of the run", DURATION(report->covered_ns));
    else
        g_string_append(text, DURATION(report->wall_ns));
    if (find_process(run, had_another_runtime))
        g_string_append(text, "   libomp in place of libgomp");
    page_add(page, ITEM_TITLE, "%s", text->str);
}

static void add_class(struct page *page, const struct report *report, enum time_class which)
{
    const double share = report_share(report, which);
    g_autofree char *text = g_strdup_printf("%.1f%%", 100 * share);
    struct item *item = page_add_row(page, ITEM_CLASS, time_class_label(which), NULL,
                                     report->measured[which] ? text : "not measured");

    item->share = share;
    item->time_class.which = which;
    item->time_class.is_measured = report->measured[which];
}

static void add_partition(struct page *page, const struct report *report)
{
    const double working = report_share(report, CLASS_WORK);

    page_add(page, ITEM_SENTENCE, "On average %.1f of %u thread%s did work (%s).",
             working * report->threads, report->threads, plural(report->threads), PERCENT(working));
    page_add_break(page);
    for (int i = 0; i < CLASS_COUNT; i++)
        if (report_shows_class(report, time_class_in_turn(i)))
            add_class(page, report, time_class_in_turn(i));
    page_add_break(page);
}

static const char *small_losses_text(const struct report *report)
{
    switch (report_small_losses(report)) {
    case LOSSES_SLIGHT:
        return report->threads > 1 ? "OpenMP itself loses little."
                                   : "One thread cannot show what a team would lose.";
    case LOSSES_SCATTERED:
        return "No loss with a cure is large enough to name";
    case LOSSES_TOO_BRIEF:
        return "No loss with a cure reaches 10 ms: the time analysed is too short to judge.";
    }
    g_assert_not_reached();
}

static void add_findings(struct page *page, const struct report *report, size_t limit)
{
    const size_t count = report->findings->len;

    for (size_t i = 0; i < MIN(count, limit); i++)
        page_add_finding(page, report, i, report_finding(report, i));
    if (count > limit)
        page_add(page, ITEM_MORE, "and %zu more: see --all", count - limit);
    else if (count == 0)
        page_add(page, ITEM_SENTENCE, "%s", small_losses_text(report));
    if (count == 0 && report_small_losses(report) == LOSSES_SCATTERED)
        page_add_hint(page, "; omptlog report --all has the rest.");
    if (report->host.rank_threads > 1 &&
        (count == 0 || report_small_losses(report) == LOSSES_SLIGHT))
        page_add(page, ITEM_SENTENCE,
                 "One run cannot rule out false sharing, a lack of memory bandwidth, spinning, or "
                 "work that every thread repeats. To check: omptlog run --threads 1,%u",
                 report->host.rank_threads);
    page_add_break(page);
}

static void add_top_sites(struct page *page, const struct report *report)
{
    /* Stretches from all over the run leave these little to add. */
    if (report->top_sites->len == 0 || run_first_truncated(report->run)->is_thinned)
        return;
    page_add(page, ITEM_LINE,
             "Top sites of the whole run, by thread time including what is inside:");
    for (unsigned i = 0; i < report->top_sites->len; i++) {
        const struct top_site *top = &g_array_index(report->top_sites, struct top_site, i);
        g_autofree char *title = construct_title(top->kind, top->site);
        g_autofree char *text = g_strdup_printf("%s, entered %s", title, TIMES(top->entries));

        page_add_row(page, ITEM_TOTAL, NULL, DURATION(top->total_ns), text);
    }
    page_add_break(page);
}

static void add_notes(struct page *page, const struct report *report)
{
    for (size_t i = 0; i < report->notes->len; i++) {
        g_autofree char *text = note_text(report_note(report, i), report);

        page_add(page, ITEM_SENTENCE, "%s", text);
        if (report_note(report, i)->type == NOTE_RUNTIME)
            page_add_hint(page, "; --all shows where.");
    }
}

static int by_critical_time(const void *a, const void *b)
{
    int64_t first = (*(struct site_profile *const *)a)->critical_ns;
    int64_t second = (*(struct site_profile *const *)b)->critical_ns;

    return COMPARE(second, first);
}

static void add_critical_path(struct page *page, const struct report *report)
{
    g_autoptr(GPtrArray) sites = g_ptr_array_new();
    g_autoptr(GString) path = g_string_new(NULL);
    double path_ns = (double)MAX(report->critical_path_ns, 1);

    if (report->critical_path_ns == NOT_MEASURED) {
        page_add(page, ITEM_SENTENCE,
                 "Span not measured: part of the task graph is missing or too large.");
        return;
    }
    for (size_t i = 0; i < report->sites->len; i++)
        if ((double)report_site(report, i)->critical_ns >= PATH_SHARE_NAMED * path_ns)
            g_ptr_array_add(sites, report->sites->pdata[i]);
    g_ptr_array_sort(sites, by_critical_time);
    for (size_t i = 0; i < MIN(sites->len, PATH_SITES); i++) {
        const struct site_profile *site = sites->pdata[i];
        g_autofree char *label = site_label(site->site);

        g_string_append_printf(path, "%s %s %s", i == 0 ? "; on the critical path:" : ",", label,
                               PERCENT(MIN((double)site->critical_ns / path_ns, 1)));
    }
    page_add(page, ITEM_SENTENCE, "Span %s, parallelism %.1f%s", DURATION(report->critical_path_ns),
             (double)program_time_ns(report->time_ns) / path_ns, path->str);
}

static void add_efficiency(struct page *page, const struct report *report)
{
    const struct efficiency pop = report_efficiency(report);
    g_autoptr(GString) mpi = g_string_new(NULL);

    if (report->measured[CLASS_MPI_WAIT] && report_shows_class(report, CLASS_MPI_WAIT))
        g_string_append_printf(mpi, "rank balance %.2f x ", pop.rank_balance);
    if (report->measured[CLASS_MPI] && report_shows_class(report, CLASS_MPI))
        g_string_append_printf(mpi, "communication %.2f x ", pop.communication);
    if (report->tasks > 0)
        add_critical_path(page, report);
    page_add_ceiling(page, report);
    page_add(page, ITEM_SENTENCE,
             "Efficiency (POP) %.2f = %sserial %.2f x load balance %.2f x scheduling %.2f",
             pop.overall, mpi->str, pop.serial, pop.load_balance, pop.scheduling);
}

static void add_next_step(struct page *page, const struct report *report)
{
    g_autofree char *quoted = run_shell_words(report->run);

    /* The viewer numbers the findings of the whole run. */
    if (report->ranged)
        page_add(page, ITEM_LINE, "Next: tlogview %s --from %.9g --to %.9g", quoted,
                 (double)report->range.start_ns / 1e9, (double)report->range.end_ns / 1e9);
    else
        page_add(page, ITEM_LINE, "Next: tlogview %s%s", quoted,
                 report->findings->len > 0 ? " --finding 1" : "");
}

static const char *why_empty(const struct report *report)
{
    if (report->threads > 0)
        return "Nothing was recorded in that time";
    if (run_process(report->run, 0)->launch_command)
        return "No OpenMP thread was recorded";
    return "No OpenMP thread was recorded; a program built by gcc has them only under "
           "omptlog run or LD_PRELOAD";
}

struct page *report_page(const struct report *report, bool every_finding)
{
    struct page *page = page_new();

    add_caveats(page_about(page, TOPIC_CAVEATS), report);
    add_title(page_about(page, TOPIC_TITLE), report);
    if (report_is_empty(report)) {
        page_add(page_about(page, TOPIC_TIME), ITEM_SENTENCE, "%s", why_empty(report));
        page_add_hint(page, report->threads == 0 ? ". For named regions: omptlog summary"
                                                 : ". For totals: omptlog summary");
        return page;
    }
    add_partition(page_about(page, TOPIC_TIME), report);
    add_findings(page_about(page, TOPIC_FINDINGS), report,
                 every_finding ? SIZE_MAX : FINDINGS_SHOWN);
    page_add_hot_lines(page_about(page, TOPIC_HOT_LINES), report, every_finding);
    add_top_sites(page_about(page, TOPIC_WHOLE_RUN), report);
    add_notes(page_about(page, TOPIC_NOTES), report);
    add_efficiency(page_about(page, TOPIC_EFFICIENCY), report);
    add_next_step(page_about(page, TOPIC_NEXT_STEP), report);
    return page;
}
