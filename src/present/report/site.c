/* One site in depth. */
#include <math.h>
#include <string.h>

#include "present/report/advice.h"
#include "present/report/hot_lines.h"
#include "present/report/pages.h"
#include "present/words.h"

static void add_identity(struct page *page, const struct site_profile *profile)
{
    const struct site *site = profile->site;
    g_autofree char *title = site_title(profile);
    g_autofree char *callers = site_callers(site);
    const char *function = site->shares_line ? NULL : site->function;

    page_add(page, ITEM_LINE, "%s%s%s, run %s%s", title, function ? " in " : "",
             function ? function : "", TIMES(profile->count), ACROSS(profile->processes));
    if (site->file)
        page_add(page, ITEM_LINE, "%s", site->file);
    if (callers)
        page_add(page, ITEM_LINE, "Called from %s", callers);
    page_add_break(page);
}

static void add_instance(struct page *page, const char *label, struct instance instance)
{
    g_autofree char *name = lane_title(instance.lane);
    g_autofree char *text =
        g_strdup_printf("on %s, from %.6f to %.6f s", name, (double)instance.start_ns / 1e9,
                        (double)instance.end_ns / 1e9);

    page_add_row(page, ITEM_INSTANCE, label, DURATION(instance_ns(instance)), text)->instance =
        instance;
}

static void add_findings(struct page *page, const struct report *report, const struct site *site)
{
    const guint items_before = page->items->len;

    for (size_t i = 0; i < report->findings->len; i++) {
        const struct finding *finding = finding_at(report_finding(report, i), site);

        if (finding)
            page_add_finding(page, report, i, finding);
    }
    for (size_t i = 0; i < report->findings->len; i++) {
        const struct finding *finding = finding_at(report_finding(report, i), site);
        g_autofree char *label = g_strdup_printf("worst of #%zu", i + 1);

        if (finding)
            add_instance(page, label, finding->worst);
    }
    if (page->items->len > items_before)
        page_add_break(page);
}

static void add_bar(struct page *page, const char *label, int64_t ns, int64_t full_ns)
{
    page_add_row(page, ITEM_BAR, label, NULL, DURATION(ns))->share = (double)ns / (double)full_ns;
}

static void add_classes(struct page *page, const struct site_profile *site)
{
    const int64_t total_ns = site_thread_time_ns(site);

    if (total_ns <= 0)
        return;
    page_add(page, ITEM_LINE, "Thread time: its own work, and the losses blamed on it");
    for (int i = 0; i < CLASS_COUNT; i++)
        if (site->time_ns[i] > 0)
            add_bar(page, time_class_label(i), site->time_ns[i], total_ns);
    page_add_break(page);
}

static void add_members(struct page *page, const struct site_profile *site)
{
    int64_t most_ns = 0;

    for (unsigned i = 0; i < site->member_count; i++)
        most_ns = MAX(most_ns, site_member_work_ns(site, i));
    if (most_ns == 0)
        return;
    page_add(page, ITEM_LINE, "Work by thread number in the team");
    for (unsigned i = 0; i < site->member_count; i++) {
        g_autofree char *label = g_strdup_printf("thread %u", i);

        add_bar(page, label, site_member_work_ns(site, i), most_ns);
    }
    page_add_break(page);
}

static void add_histogram(struct page *page, const struct histogram *histogram,
                          struct word (*word)(double))
{
    uint64_t tallest = 0;

    for (int i = 0; i < HISTOGRAM_BUCKETS; i++)
        tallest = MAX(tallest, histogram->buckets[i]);
    for (int i = 0; i < HISTOGRAM_BUCKETS; i++) {
        if (histogram->buckets[i] == 0)
            continue;
        struct word low = word(MAX(i == 0 ? 0 : ldexp(1, i), (double)histogram->least));
        struct word high = word(MIN(ldexp(1, i + 1) - 1, (double)histogram->most));
        struct item *item = page_add_row(page, ITEM_BUCKET, low.text,
                                         strcmp(low.text, high.text) != 0 ? high.text : "",
                                         COUNT(histogram->buckets[i]));

        item->share = (double)histogram->buckets[i] / (double)tallest;
    }
}

static void add_construct(struct page *page, enum kind kind,
                          const struct construct_profile *construct)
{
    const struct histogram *durations = &construct->durations_ns;

    page_add(page, ITEM_LINE, "Durations of \"%s\", per thread: %s, mean %s", construct_word(kind),
             COUNT(durations->count), DURATION(durations->sum / (double)durations->count));
    add_histogram(page, durations, word_duration);
    for (int i = 0; i < LONGEST_KEPT && construct->longest[i].lane; i++)
        add_instance(page, i == 0 ? "longest" : "", construct->longest[i]);
    page_add_break(page);
}

static void add_chunks(struct page *page, const struct site_profile *site)
{
    const struct histogram *sizes = site->chunk_iterations;
    const struct construct_profile *chunks = site->constructs[KIND_CHUNK];
    const struct construct_profile *loops = site->constructs[KIND_LOOP];

    if (!sizes || sizes->count == 0)
        return;
    /* With one chunk for each thread, these would repeat the loop's. */
    if (chunks && (!loops || chunks->durations_ns.count > loops->durations_ns.count))
        add_construct(page, KIND_CHUNK, chunks);
    page_add(page, ITEM_LINE, "Iterations per chunk: mean %.1f", sizes->sum / (double)sizes->count);
    add_histogram(page, sizes, word_count);
    page_add_break(page);
}

struct page *site_page(const struct report *report, const struct site_profile *site)
{
    struct page *page = page_new();

    add_identity(page_about(page, TOPIC_TITLE), site);
    if (site->site->file) {
        page_add_hot_source(page_about(page, TOPIC_DETAILS), report, site->site);
        page_add_break(page);
    }
    add_findings(page_about(page, TOPIC_FINDINGS), report, site->site);
    page_add_site_hot_lines(page_about(page, TOPIC_HOT_LINES), report, site->site);
    add_classes(page_about(page, TOPIC_TIME), site);
    add_members(page_about(page, TOPIC_DETAILS), site);
    if (site->constructs[site->kind])
        add_construct(page, site->kind, site->constructs[site->kind]);
    add_chunks(page, site);
    return page;
}
