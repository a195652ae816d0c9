/* The report as a document. */
#include "present/html/documents.h"
#include "present/html/items.h"
#include "present/html/parts.h"
#include "present/report/pages.h"

enum { SITES_IN_DEPTH = 40 };

static bool has_finding(const struct report *report, const struct site_profile *site)
{
    for (size_t i = 0; i < report->findings->len; i++)
        if (report_finding(report, i)->profile == site)
            return true;
    return false;
}

static void add_site_dialogs(struct html *html, const struct report *report)
{
    for (size_t i = 0; i < report->sites->len; i++) {
        const struct site_profile *profile = report_site(report, i);
        const bool is_in_depth = i < SITES_IN_DEPTH || has_finding(report, profile);

        html_add_dialog(html, profile, is_in_depth ? site_page(report, profile) : NULL,
                        profile->site);
    }
}

char *report_html(const struct report *report, const struct activity_grid *grid)
{
    struct html *html = html_new(report->run);
    struct page *page = report_page(report, true);

    page_add_tables(page, report);
    html->has_timeline = grid->rows->len > 0 && grid->range.start_ns < grid->range.end_ns;
    add_site_dialogs(html, report);
    html_add_topic(html, page, TOPIC_TITLE);
    html_add_origin(html, report->run, NULL);
    html_put_contents(html);
    html_add_caveats(html, page);
    html_put(html, "<section id=\"verdict\">");
    html_add_topic(html, page, TOPIC_TIME);
    html_add_topic(html, page, TOPIC_EFFICIENCY);
    html_end_section(html);
    html_add_section(html, page, TOPIC_FINDINGS, "findings", "Findings");
    html_add_timeline(html, grid, report);
    html_add_ranks(html, report);
    html_add_section(html, page, TOPIC_HOT_LINES, "hot", "Hot lines");
    html_add_flame(html, report->hot);
    html_add_section(html, page, TOPIC_SITES, "sites", "Sites");
    html_add_section(html, page, TOPIC_DETAILS, "threads", "Threads");
    html_add_other_topics(html, page);
    page_free(page);
    return html_finish(html, report->run->name, "report");
}

char *sites_html(const struct report *report, const GPtrArray *sites)
{
    struct html *html = html_new(report->run);
    struct page *overview = report_page(report, false);
    size_t shown = 0;

    html_add_topic(html, overview, TOPIC_TITLE);
    html_add_origin(html, report->run, NULL);
    html_add_caveats(html, overview);
    page_free(overview);
    for (; shown < sites->len && html_has_room(html); shown++) {
        struct page *page = site_page(report, sites->pdata[shown]);

        html_put(html, "<section class=\"site\">");
        html_add_page(html, page);
        html_end_section(html);
        page_free(page);
    }
    html_say_left_out(html, sites->len - shown, "site");
    return html_finish(html, report->run->name, "report");
}
