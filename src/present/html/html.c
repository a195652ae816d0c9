#include "present/html/html.h"

#include <string.h>

#include "present/html/assets.h"
#include "present/html/documents.h"
#include "present/html/items.h"
#include "present/words.h"
#include "trace/text.h"

enum { MOST_CHARACTERS = 1500, MOST_PART_BYTES = 300000, MOST_DIALOG_BYTES = 600000 };

/* No text can hold it, as texts are escaped. */
#define CONTENTS_MARK "<nav>"

struct html *html_new(const struct run *run)
{
    struct html *html = g_new(struct html, 1);

    *html = (struct html){.out = g_string_new(NULL),
                          .contents = g_string_new(NULL),
                          .links = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          .run = run};
    return html;
}

void html_put(struct html *html, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(html->out, markup);
}

void html_put_clipped(struct html *html, const char *text, long most_characters)
{
    const bool is_long = g_utf8_strlen(text, -1) > most_characters;
    g_autofree char *escaped = g_markup_escape_text(
        text, is_long ? g_utf8_offset_to_pointer(text, most_characters) - text : -1);

    g_string_append(html->out, escaped);
    g_string_append(html->out, is_long ? "&hellip;" : "");
}

void html_put_text(struct html *html, const char *text)
{
    html_put_clipped(html, text ? text : "", MOST_CHARACTERS);
}

void html_put_element(struct html *html, const char *tag, const char *class, const char *text)
{
    if (class)
        html_put(html, "<%s class=\"%s\">", tag, class);
    else
        html_put(html, "<%s>", tag);
    html_put_text(html, text);
    html_put(html, "</%s>", tag);
}

bool html_has_room(const struct html *html)
{
    return html->out->len - html->part_start < MOST_PART_BYTES &&
           html->out->len - html->figure_bytes < MOST_TEXT_IN_HTML;
}

void html_say_left_out(struct html *html, size_t count, const char *thing)
{
    if (count > 0)
        html_put(html,
                 "<p class=\"aside\">To keep this file small, it leaves out %s more %s%s.</p>\n",
                 COUNT(count), thing, plural((double)count));
}

void html_begin_section(struct html *html, const char *id, const char *heading)
{
    html->part_start = html->out->len;
    html_put(html, "<section id=\"%s\"><h2>%s</h2>\n", id, heading);

    g_autofree char *link = g_markup_printf_escaped("<a href=\"#%s\">%s</a>", id, heading);
    g_string_append(html->contents, link);
}

void html_end_section(struct html *html)
{
    html_put(html, "</section>\n");
    html->part_start = html->out->len;
}

void html_put_contents(struct html *html)
{
    html_put(html, CONTENTS_MARK "</nav>\n");
}

void html_add_dialog(struct html *html, const void *subject, struct page *page,
                     const struct site *site)
{
    struct html_link *link = g_new(struct html_link, 1);

    *link = (struct html_link){0, site->file && !site->shares_line ? site->function : NULL};
    g_hash_table_insert(html->links, (void *)subject, link);
    if (page && html->out->len < MOST_DIALOG_BYTES) {
        link->dialog = ++html->dialogs;
        html->part_start = html->out->len;
        html->is_in_dialog = true;
        html_put(html,
                 "<dialog id=\"dialog-%u\"><form method=\"dialog\"><button>Close</button>"
                 "</form><div>\n",
                 link->dialog);
        html_add_page(html, page);
        html_put(html, "</div></dialog>\n");
        html->is_in_dialog = false;
        html->part_start = html->out->len;
    }
    g_clear_pointer(&page, page_free);
}

unsigned html_dialog_of(const struct html *html, const void *subject)
{
    const struct html_link *link = g_hash_table_lookup(html->links, subject);

    return link ? link->dialog : 0;
}

/* A browser then runs this script alone and fetches nothing, whatever else were in the file. */
static void put_policy(struct html *html)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;

    g_checksum_update(checksum, (const guchar *)PAGE_SCRIPT, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *hash = g_base64_encode(digest, size);

    html_put(html,
             "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
             "style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n",
             hash);
}

static void put_style(struct html *html)
{
    html_put(html, "<style>\n");
    for (int i = 0; i < CLASS_COUNT; i++)
        html_put(html, ".class-%s { --color: #%06x }\n", time_class_name(i),
                 time_class_look(i)->color[0]);
    g_string_append(html->out, PAGE_STYLE "</style>\n");
}

char *html_finish(struct html *html, const char *name, const char *command)
{
    g_autofree char *printable = text_printable(name);
    g_autofree char *title = g_strdup_printf("%s: omptlog %s", printable, command);
    g_autoptr(GString) body = html->out;
    const char *contents = strstr(body->str, CONTENTS_MARK);

    if (contents)
        g_string_insert(body, contents + strlen(CONTENTS_MARK) - body->str, html->contents->str);
    html->out = g_string_new(HTML_OPENING "\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n");
    put_policy(html);
    html_put(html, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<meta name=\"generator\" content=\"omptlog " OMPTLOG_VERSION "\">\n");
    html_put_element(html, "title", NULL, title);
    put_style(html);
    g_string_append_printf(html->out,
                           "<main>\n%s<footer>Made by omptlog " OMPTLOG_VERSION
                           "</footer></main>\n<script>%s</script>\n</html>\n",
                           body->str, PAGE_SCRIPT);

    char *document = g_string_free(html->out, FALSE);

    g_string_free(html->contents, TRUE);
    g_hash_table_unref(html->links);
    g_free(html);
    return document;
}
