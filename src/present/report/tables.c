#include "present/report/pages.h"
#include "present/words.h"
#include "trace/text.h"

static enum time_class largest_loss(const struct site_profile *site)
{
    enum time_class largest = CLASS_SERIAL;

    for (int i = CLASS_SERIAL; i < CLASS_COUNT; i++)
        if (site->time_ns[i] > site->time_ns[largest])
            largest = i;
    return largest;
}

static void add_site_table(struct page *page, const struct report *report)
{
    struct table *table = table_new("lrrrl");

    table_add_words(table, "site", "runs", "work", "lost", "mostly", NULL);
    for (size_t i = 0; i < report->sites->len; i++) {
        const struct site_profile *site = report_site(report, i);
        int64_t lost_ns = site_thread_time_ns(site) - site->time_ns[CLASS_WORK];
        g_autofree char *title = site_title(site);

        table_set_row_subject(table, site);
        table_add_words(table, title, COUNT(site->count), DURATION(site->time_ns[CLASS_WORK]),
                        DURATION(lost_ns), lost_ns > 0 ? time_class_label(largest_loss(site)) : "",
                        NULL);
        if (site->site->parent) {
            g_autofree char *nearest = site_label(site->site->parent);

            table_add(table, "  from %s", nearest);
            table_skip_row(table);
        }
    }
    page_add_table(page, table);
}

static void add_scheduler_cells(struct table *table, const struct thread_profile *thread)
{
    if (process_can_see(thread->lane->process, CAPABILITY_PREEMPTION))
        table_add_words(table, DURATION(thread->preempted_ns), PERCENT(thread_cpu_share(thread)),
                        NULL);
    else
        table_add_words(table, "-", "-", NULL);
    if (thread->cpu < 0) {
        table_skip_row(table);
        return;
    }
    table_add(table, "%d", thread->cpu);
    table_add_words(table, COUNT(thread->migrations), COUNT(thread->page_faults),
                    DURATION(thread->system_ns), NULL);
}

static void add_starts(struct page *page, const struct report *report)
{
    struct table *table = table_new("lrrrrr");

    table_add_words(table, "thread", "created at", "first delay", "mean delay", "regions",
                    "last to start", NULL);
    for (size_t i = 0; i < report->per_thread->len; i++) {
        const struct thread_profile *thread = report_thread(report, i);
        g_autofree char *name = lane_title(thread->lane);

        if (thread->starts > 0)
            table_add_words(table, name, DURATION(thread->lane->start_ns),
                            DURATION(thread->first_delay_ns),
                            DURATION((double)thread->total_delay_ns / (double)thread->starts),
                            COUNT(thread->starts), COUNT(thread->last_starts), NULL);
    }
    page_add_break(page);
    page_add(page, ITEM_LINE, "How long after the fork each worker started:");
    page_add_table(page, table);
}

static void add_thread_table(struct page *page, const struct report *report)
{
    struct table *table = table_new("lrrrrrrr");
    bool has_workers = false;

    table_add_words(table, "thread", "work", "preempted", "CPU share", "CPU", "moves", "faults",
                    "system", NULL);
    for (size_t i = 0; i < report->per_thread->len; i++) {
        const struct thread_profile *thread = report_thread(report, i);
        g_autofree char *name = lane_title(thread->lane);

        table_add_words(table, name, DURATION(thread->work_ns), NULL);
        add_scheduler_cells(table, thread);
        has_workers |= thread->starts > 0;
    }
    page_add_table(page, table);
    if (has_workers)
        add_starts(page, report);
}

void page_add_tables(struct page *page, const struct report *report)
{
    if (report_is_empty(report))
        return;
    page_add_break(page_about(page, TOPIC_SITES));
    add_site_table(page, report);
    page_add_break(page_about(page, TOPIC_DETAILS));
    add_thread_table(page, report);
}
