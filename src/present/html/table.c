/* Each row is a <tbody>, together with the rows that continue it, so that they sort as one. */
#include "present/html/parts.h"
#include "trace/text.h"

enum { MOST_CELL_CHARACTERS = 200 };

static bool continues_row(const struct table *table, size_t row)
{
    return row < table_row_count(table) && table_cell(table, row, 0)[0] == ' ';
}

static void add_headings(struct html *html, const struct table *table)
{
    html_put(html, "<thead><tr>");
    for (size_t column = 0; column < table_column_count(table); column++) {
        html_put(html, table_is_right_aligned(table, column) ? "<th class=\"figure\">" : "<th>");
        html_put_text(html, table_cell(table, 0, column));
    }
    html_put(html, "</thead>\n");
}

static void put_name(struct html *html, const struct table *table, size_t row)
{
    const struct html_link *link = g_hash_table_lookup(html->links, table_row_subject(table, row));

    if (link && link->dialog)
        html_put(html, "<button class=\"link\" data-dialog=\"%u\">", link->dialog);
    html_put_clipped(html, table_cell(table, row, 0), MOST_CELL_CHARACTERS);
    if (link && link->dialog)
        html_put(html, "</button>");
    if (link && link->function) {
        g_autofree char *function = text_printable(link->function);

        html_put(html, " <small>");
        html_put_clipped(html, function, MOST_CELL_CHARACTERS);
        html_put(html, "</small>");
    }
}

static void add_row(struct html *html, const struct table *table, size_t row)
{
    html_put(html, continues_row(table, row) ? "<tr class=\"continued\">" : "<tbody><tr>");
    for (size_t column = 0; column < table_column_count(table); column++) {
        html_put(html, table_is_right_aligned(table, column) ? "<td class=\"figure\">" : "<td>");
        if (column == 0)
            put_name(html, table, row);
        else
            html_put_clipped(html, table_cell(table, row, column), MOST_CELL_CHARACTERS);
    }
    html_put(html, "\n");
}

void html_add_table(struct html *html, const struct table *table)
{
    const size_t rows = table_row_count(table);
    size_t left_out = 0;

    html_put(html, "<div class=\"table\"><table>");
    add_headings(html, table);
    for (size_t row = 1; row < rows; row++) {
        if (html_has_room(html))
            add_row(html, table, row);
        else
            left_out += !continues_row(table, row);
    }
    html_put(html, "</table></div>\n");
    html_say_left_out(html, left_out, "row");
}
