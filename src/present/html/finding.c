/* A finding as a card, with what the terminal leaves to --site. */
#include <string.h>

#include "present/html/items.h"
#include "present/html/parts.h"
#include "present/report/hot_lines.h"
#include "present/source_lines.h"
#include "present/words.h"
#include "trace/text.h"

static const char *class_of_cause(enum cause cause)
{
    for (int i = 0; i < CLASS_COUNT; i++)
        if (CLASSES[i].cause == cause)
            return time_class_name(i);
    return "none";
}

/* Serial code lies before its site, and some causes only happen to show most at theirs. */
static bool is_in_its_site(const struct item *item)
{
    const struct finding *finding = item->finding.figures;
    g_autofree char *label = site_bare_label(finding->site);

    return finding->site->file && !finding->stretch.is_known && !finding->is_spread &&
           strstr(item->text, label);
}

static void add_code(struct html *html, const struct item *item)
{
    const struct finding *finding = item->finding.figures;
    struct page *page = page_about(page_new(), TOPIC_DETAILS);

    if (finding->place.site && finding->place.site->file)
        page_add_source(page, finding->place.site, item->finding.report->run);
    else if (is_in_its_site(item))
        page_add_hot_source(page, item->finding.report, finding->site);
    const bool has_source = page->items->len > 0;

    page_add_finding_hot_lines(page, item->finding.report, finding);
    if (page->items->len == 0 && finding->stretch.is_known && finding->site->file)
        page_add_source(page, finding->site, item->finding.report->run);
    if (page->items->len > 0) {
        html_put(html, html->has_shown_code ? "<details>" : "<details open>");
        html->has_shown_code = true;
        html_put(html, "<summary>The code</summary>");
        html->unfolds_hot_line = !has_source;
        html_add_page(html, page);
        html->unfolds_hot_line = false;
        html_put(html, "</details>\n");
    }
    page_free(page);
}

static void add_links(struct html *html, const struct finding *finding)
{
    html_put(html, "<p class=\"actions\">");
    html_put_timeline_link(html, finding->worst, "Worst case in the timeline");
    if (html_dialog_of(html, finding->profile))
        html_put(html, "<button class=\"link\" data-dialog=\"%u\">More on this site</button>",
                 html_dialog_of(html, finding->profile));
    html_put(html, "</p>");
}

void html_add_finding(struct html *html, const struct item *item)
{
    const struct finding *finding = item->finding.figures;

    html_put(html, "<article class=\"finding class-%s\"", class_of_cause(finding->cause));
    if (!html->is_in_dialog)
        html_put(html, " id=\"finding-%u\"", item->finding.number);
    html_put(html, "><header><h3><span class=\"number\">%u</span> ", item->finding.number);
    html_put_text(html, item->text);
    html_put(html, ": <em>%s</em></h3><p class=\"gain\">gain about <b>%s</b> (%s%s)</p></header>\n",
             item->label, item->value, item->finding.percent,
             finding->estimate ? ", an estimate" : "");
    html_put(html, "<p>");
    html_put_text(html, item->finding.evidence);
    html_put(html, " ");
    html_put_text(html, item->finding.hot);
    html_put(html, "</p>");
    html_put_element(html, "p", "advice", item->finding.advice);
    if (!html->is_in_dialog) {
        add_code(html, item);
        add_links(html, finding);
    }
    html_put(html, "</article>\n");
}
