#include "present/page.h"

#include <string.h>

#include "trace/text.h"

static void item_clear(void *data)
{
    struct item *item = data;

    g_free(item->text);
    g_free(item->label);
    g_free(item->value);
    if (item->type == ITEM_TABLE)
        table_free(item->table);
    if (item->type == ITEM_FINDING) {
        g_free(item->finding.percent);
        g_free(item->finding.evidence);
        g_free(item->finding.hot);
        g_free(item->finding.advice);
    }
}

struct page *page_new(void)
{
    struct page *page = g_new0(struct page, 1);

    page->items = g_array_new(FALSE, TRUE, sizeof(struct item));
    g_array_set_clear_func(page->items, item_clear);
    return page;
}

void page_free(struct page *page)
{
    g_array_unref(page->items);
    g_free(page);
}

static char *printable_copy(const char *text)
{
    return text ? text_printable(text) : NULL;
}

struct item *page_add_row(struct page *page, enum item_type type, const char *label,
                          const char *value, const char *text)
{
    g_array_set_size(page->items, page->items->len + 1);
    struct item *item = &g_array_index(page->items, struct item, page->items->len - 1);

    item->type = type;
    item->topic = page->topic;
    item->text = printable_copy(text);
    item->label = printable_copy(label);
    item->value = printable_copy(value);
    return item;
}

struct item *page_add(struct page *page, enum item_type type, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return page_add_row(page, type, NULL, NULL, text);
}

void page_add_hint(struct page *page, const char *hint)
{
    struct item *item = &g_array_index(page->items, struct item, page->items->len - 1);
    g_autofree char *start = item->text;

    item->hint_at = strlen(start);
    item->text = g_strconcat(start, hint, NULL);
}

char *item_text_without_hint(const struct item *item)
{
    return item->hint_at > 0 ? g_strdup_printf("%.*s.", (int)item->hint_at, item->text)
                             : g_strdup(item->text);
}

void page_add_break(struct page *page)
{
    page_add_row(page, ITEM_BREAK, NULL, NULL, NULL);
}

void page_add_table(struct page *page, struct table *table)
{
    page_add_row(page, ITEM_TABLE, NULL, NULL, NULL)->table = table;
}

char *finding_item_paragraph(const struct item *item)
{
    const char *hot = item->finding.hot;

    return g_strconcat(item->finding.evidence, " ", hot ? hot : "", hot ? " " : "",
                       item->finding.advice, NULL);
}
