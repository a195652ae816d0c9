/* Lines of code, each with its share of the time. */
#include <string.h>

#include "present/html/parts.h"

enum { FIRST_LINES = 9, NEIGHBOURS = 2, MOST_LINE_CHARACTERS = 200 };

static bool has_share(const struct item *items, size_t count, size_t index)
{
    return index < count && items[index].value && *items[index].value;
}

/* Further down a long construct, only the lines that took time are shown, with their neighbours. */
static bool is_shown(const struct item *items, size_t count, size_t index)
{
    for (size_t near = index - NEIGHBOURS; index >= FIRST_LINES && near <= index + NEIGHBOURS;
         near++)
        if (has_share(items, count, near))
            return true;
    return index < FIRST_LINES;
}

void html_add_source(struct html *html, const struct item *items, size_t count)
{
    html_put(html, "<div class=\"source\"><div>");
    for (size_t i = 0; i < count; i++) {
        if (!is_shown(items, count, i))
            continue;
        if (i > 0 && !is_shown(items, count, i - 1))
            html_put(html, "<div class=\"skipped\"></div>");
        html_put(html, items[i].is_marked ? "<div class=\"marked\">" : "<div>");
        if (items[i].value)
            html_put(html, "<b style=\"--share:%s\">%s</b>",
                     *items[i].value ? items[i].value : "0%", items[i].value);
        html_put(html, "<i>%s</i><code>", items[i].label);
        html_put_clipped(html, items[i].text, MOST_LINE_CHARACTERS);
        html_put(html, "</code></div>\n");
    }
    html_put(html, "</div></div>\n");
}
