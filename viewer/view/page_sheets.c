#include "view/page_sheets.h"

#include <string.h>

#include "present/report/pages.h"
#include "present/source_lines.h"
#include "present/words.h"

struct rendering {
    GArray *sheet;
    const struct page *page;
    enum palette palette;
    unsigned chosen; /* the finding, from 1 */
    size_t indent;   /* to leave out of source lines */
};

/* As in the lanes, where the class's own colours would pass for tasks and for lock wait. */
static uint32_t class_color(enum time_class which, enum palette palette)
{
    if (which == CLASS_BLOCKED || which == CLASS_KERNEL)
        return ink_color(palette, which == CLASS_BLOCKED ? INK_BLOCKED : INK_KERNEL);
    return time_class_look(which)->color[palette];
}

static void add_class(const struct rendering *rendering, const struct item *item)
{
    struct entry *entry = sheet_add(rendering->sheet, ENTRY_SHARE, item->label, "%s", item->text);

    entry->share = item->share;
    if (item->time_class.is_measured)
        entry->color = class_color(item->time_class.which, rendering->palette);
}

static void add_finding(const struct rendering *rendering, const struct item *item)
{
    GArray *sheet = rendering->sheet;
    const guint first = sheet->len;
    g_autofree char *paragraph = finding_item_paragraph(item);

    sheet_add(sheet, ENTRY_TITLE, NULL, "%u. %s", item->finding.number, item->text);
    sheet_add(sheet, ENTRY_TEXT, NULL, "%s: gain %s %s (%s)", item->label,
              item->finding.figures->estimate ? "an estimated" : "about", item->value,
              item->finding.percent);
    sheet_add(sheet, ENTRY_REMARK, NULL, "%s", paragraph);
    for (guint i = first; i < sheet->len; i++) {
        g_array_index(sheet, struct entry, i).action.finding = item->finding.number;
        g_array_index(sheet, struct entry, i).marked = item->finding.number == rendering->chosen;
    }
}

static void add_item(const struct rendering *rendering, const struct item *item)
{
    const bool is_aside = item->topic != TOPIC_TIME && item->topic != TOPIC_FINDINGS;
    GArray *sheet = rendering->sheet;
    g_autofree char *text = item_text_without_hint(item);

    if (item->type == ITEM_CLASS)
        add_class(rendering, item);
    else if (item->type == ITEM_FINDING)
        add_finding(rendering, item);
    else if (item->type == ITEM_SOURCE)
        sheet_add(sheet, ENTRY_SOURCE, item->label, "%s",
                  item->text + MIN(rendering->indent, strspn(item->text, " ")))
            ->marked = item->is_marked;
    else if (item->type == ITEM_TOTAL || item->type == ITEM_HOT)
        sheet_add(sheet, ENTRY_FIELD, item->value, "%s", item->text);
    else if (item->text)
        sheet_add(sheet, is_aside ? ENTRY_REMARK : ENTRY_TEXT, NULL, "%s", text);
}

/* The heading, which may be NULL, is left out if the page says nothing on the topic. */
static void add_topic(const struct rendering *rendering, enum topic topic, const char *heading)
{
    for (size_t i = 0; i < rendering->page->items->len; i++) {
        const struct item *item = page_item(rendering->page, i);

        if (item->topic != topic)
            continue;
        if (heading)
            sheet_add(rendering->sheet, ENTRY_SECTION, NULL, "%s", g_steal_pointer(&heading));
        add_item(rendering, item);
    }
}

/* Findings come first, because they are what there is to click. */
GArray *sheet_of_findings(const struct report *report, enum palette palette, unsigned chosen)
{
    struct page *page = report_page(report, true);
    const struct rendering rendering = {sheet_new(), page, palette, chosen};

    sheet_add(rendering.sheet, ENTRY_SECTION, NULL, "Findings for %s", report->run->name);
    add_topic(&rendering, TOPIC_CAVEATS, NULL);
    add_topic(&rendering, TOPIC_FINDINGS, NULL);
    add_topic(&rendering, TOPIC_TIME, "Where the time went");
    add_topic(&rendering, TOPIC_EFFICIENCY, NULL);
    add_topic(&rendering, TOPIC_HOT_LINES, NULL);
    add_topic(&rendering, TOPIC_WHOLE_RUN, "The whole run");
    add_topic(&rendering, TOPIC_NOTES, "Notes");
    page_free(page);
    return rendering.sheet;
}

GArray *sheet_of_range(struct interval range, const struct report *report, enum palette palette)
{
    GArray *sheet = sheet_new();

    sheet_add(sheet, ENTRY_TITLE, NULL, "Measured range");
    sheet_add_time(sheet, "Start", range.start_ns);
    sheet_add_time(sheet, "End", range.end_ns);
    sheet_add_duration(sheet, "Duration", range.end_ns - range.start_ns);
    if (!report)
        return sheet;
    struct page *page = report_page(report, false);

    if (report->run->trace->runs->len > 1)
        sheet_add(sheet, ENTRY_FIELD, "Run", "%s", report->run->name);
    add_topic(&(struct rendering){sheet, page, palette}, TOPIC_TIME, "Where the time went");
    add_topic(&(struct rendering){sheet, page, palette}, TOPIC_HOT_LINES, NULL);
    page_free(page);
    return sheet;
}

/* The panel is narrow, so the indentation that all code shares is left out. SIZE_MAX for no code.
 */
static size_t shared_indent(const struct page *page)
{
    size_t least = SIZE_MAX;

    for (size_t i = 0; i < page->items->len; i++) {
        const struct item *item = page_item(page, i);
        const size_t indent = strspn(item->text, " ");

        if (item->type == ITEM_SOURCE && item->text[indent] && item->text[indent] != '#')
            least = MIN(least, indent);
    }
    return least;
}

void sheet_add_source(GArray *sheet, const struct site *site, const struct run *run)
{
    if (!site->file || site->line == 0)
        return;
    struct page *page = page_about(page_new(), TOPIC_DETAILS);

    page_add_source(page, site, run);
    const size_t indent = shared_indent(page);

    const guint first = sheet->len;

    add_topic(&(struct rendering){sheet, page, .indent = indent}, TOPIC_DETAILS, "Source");
    for (guint i = first; i < sheet->len; i++)
        if (g_array_index(sheet, struct entry, i).type == ENTRY_SOURCE)
            g_array_index(sheet, struct entry, i).action =
                (struct action){.file = site->file, .line = site->line};
    if (indent == SIZE_MAX)
        sheet_add(sheet, ENTRY_FIELD, "File", "%s", site->file);
    page_free(page);
}
