#include "present/html/items.h"

#include <string.h>

#include "present/html/parts.h"
#include "present/source_lines.h"

#define TOPIC_BIT(topic) (UINT64_C(1) << (topic))

/* The terminal sets the parts of a title apart by three spaces. */
static void add_title(struct html *html, const char *title)
{
    g_auto(GStrv) parts = g_strsplit(title, "   ", 8);

    html_put_element(html, "h1", NULL, parts[0]);
    html_put(html, "<p class=\"facts\">");
    for (size_t i = 1; parts[0] && parts[i]; i++)
        html_put_element(html, "span", NULL, parts[i]);
    html_put(html, "</p>\n");
}

static void put_meter(struct html *html, double share)
{
    html_put(html, "<span class=\"meter\"><i style=\"width:%.1f%%\"></i></span>", 100 * share);
}

static void add_bar(struct html *html, const struct item *item)
{
    html_put(html, "<div class=\"bar\"><span>");
    html_put_text(html, item->label);
    if (item->value && *item->value)
        html_put(html, " to %s", item->value);
    html_put(html, "</span>");
    html_put_element(html, "span", "figure", item->text);
    put_meter(html, item->share);
    html_put(html, "</div>\n");
}

static void put_figures(struct html *html, const struct item *item)
{
    html_put_element(html, "span", "figure", item->value);
    html_put_element(html, "span", "figure share", item->label);
    html_put_element(html, "span", "what", item->text);
}

/* With its source to unfold, except in a dialog, of which there are many. */
static void add_hot_line(struct html *html, const struct item *item)
{
    const struct site *site = item->site;

    if (!site || !site->file || !html->run || html->is_in_dialog) {
        html_put(html, "<div class=\"hot\">");
        put_figures(html, item);
        html_put(html, "</div>\n");
        return;
    }
    struct page *source = page_about(page_new(), TOPIC_DETAILS);

    page_add_source(source, site, html->run);
    html_put(html, "<details%s><summary class=\"hot\">", html->unfolds_hot_line ? " open" : "");
    html->unfolds_hot_line = false;
    put_figures(html, item);
    html_put(html, "</summary>");
    html_add_page(html, source);
    html_put(html, "</details>\n");
    page_free(source);
}

static void add_instance(struct html *html, const struct item *item)
{
    html_put(html, "<div class=\"instance\">");
    html_put_element(html, "span", NULL, item->label);
    html_put_element(html, "span", "figure", item->value);
    html_put(html, "<span>");
    html_put_text(html, item->text);
    html_put(html, " ");
    html_put_timeline_link(html, item->instance, "Show");
    html_put(html, "</span></div>\n");
}

static void add_sentence(struct html *html, const struct item *item)
{
    g_autofree char *text = item_text_without_hint(item);

    html_put_element(html, "p", NULL, text);
}

/* A line that leads into rows is their caption. */
static void add_line(struct html *html, const struct item *item, const struct item *next)
{
    const bool is_caption =
        next && (next->type == ITEM_BAR || next->type == ITEM_BUCKET || next->type == ITEM_HOT ||
                 next->type == ITEM_TOTAL || next->type == ITEM_TABLE);

    html_put_element(html, "p", is_caption ? "caption" : "line", item->text);
}

/* Returns how many of the `count` items from `item` on it has taken. */
static size_t add_item(struct html *html, const struct item *item, size_t count)
{
    size_t alike = 1;

    while (alike < count && item[alike].type == item->type)
        alike++;
    switch (item->type) {
    case ITEM_TITLE:
        add_title(html, item->text);
        break;
    case ITEM_SENTENCE:
    case ITEM_MORE:
        add_sentence(html, item);
        break;
    case ITEM_LINE:
        add_line(html, item, count > 1 ? item + 1 : NULL);
        break;
    case ITEM_BREAK:
        break;
    case ITEM_CLASS:
        html_add_classes(html, item, alike);
        return alike;
    case ITEM_FINDING:
        html_add_finding(html, item);
        break;
    case ITEM_TOTAL:
    case ITEM_HOT:
        add_hot_line(html, item);
        break;
    case ITEM_INSTANCE:
        add_instance(html, item);
        break;
    case ITEM_BAR:
    case ITEM_BUCKET:
        add_bar(html, item);
        break;
    case ITEM_SOURCE:
        html_add_source(html, item, alike);
        return alike;
    case ITEM_TABLE:
        html_add_table(html, item->table);
        break;
    }
    return 1;
}

static bool is_on(const struct page *page, size_t index, uint64_t topics)
{
    return index < page->items->len && (topics & TOPIC_BIT(page_item(page, index)->topic));
}

static void add_items(struct html *html, const struct page *page, uint64_t topics)
{
    size_t left_out = 0;

    for (size_t at = 0, end = 0; at < page->items->len;) {
        for (end = MAX(end, at); is_on(page, end, topics);)
            end++;
        if (at < end && html_has_room(html)) {
            at += add_item(html, page_item(page, at), end - at);
        } else {
            left_out += at < end && page_item(page, at)->type != ITEM_BREAK;
            at++;
        }
    }
    html_say_left_out(html, left_out, "item");
}

void html_add_page(struct html *html, const struct page *page)
{
    add_items(html, page, UINT64_MAX);
}

static bool says_anything(const struct page *page, uint64_t topics)
{
    for (size_t i = 0; i < page->items->len; i++)
        if (is_on(page, i, topics) && page_item(page, i)->type != ITEM_BREAK)
            return true;
    return false;
}

void html_add_topic(struct html *html, const struct page *page, enum topic topic)
{
    html->topics_shown |= TOPIC_BIT(topic);
    add_items(html, page, TOPIC_BIT(topic));
}

void html_add_section(struct html *html, const struct page *page, enum topic topic, const char *id,
                      const char *heading)
{
    if (!says_anything(page, TOPIC_BIT(topic)))
        return;
    html_begin_section(html, id, heading);
    html_add_topic(html, page, topic);
    html_end_section(html);
}

void html_add_other_topics(struct html *html, const struct page *page)
{
    const uint64_t others = ~(html->topics_shown | TOPIC_BIT(TOPIC_NEXT_STEP));

    if (says_anything(page, others)) {
        html_begin_section(html, "notes", "Notes");
        add_items(html, page, others);
        html_end_section(html);
    }
    html_put(html, "<div class=\"next\">");
    html_add_topic(html, page, TOPIC_NEXT_STEP);
    html_put(html, "</div>\n");
}

void html_add_caveats(struct html *html, const struct page *page)
{
    if (!says_anything(page, TOPIC_BIT(TOPIC_CAVEATS)))
        return;
    html_put(html, "<div class=\"caveats\">");
    html_add_topic(html, page, TOPIC_CAVEATS);
    html_put(html, "</div>\n");
}
