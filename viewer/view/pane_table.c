#include "view/pane_table.h"

#include <math.h>

#include "base/order.h"
#include "present/words.h"
#include "trace/text.h"

enum { MOST_TEXT_CHARACTERS = 36, COLUMN_GAP_PX = 16, SWATCH_PX = 16 };

#define CHARACTER_PX 7.2

static void row_clear(void *data)
{
    struct pane_table_row *row = data;

    for (int i = 0; i < row->cell_count; i++)
        g_free(row->cells[i]);
}

struct pane_table *pane_table_new(bool is_sortable)
{
    struct pane_table *table = g_new0(struct pane_table, 1);

    table->rows = g_array_new(FALSE, TRUE, sizeof(struct pane_table_row));
    table->is_sortable = is_sortable;
    g_array_set_clear_func(table->rows, row_clear);
    return table;
}

void pane_table_free(struct pane_table *table)
{
    for (int i = 0; i < table->column_count; i++)
        g_free(table->columns[i].title);
    g_array_unref(table->rows);
    g_free(table);
}

void pane_table_add_column(struct pane_table *table, const char *title, enum column_type type)
{
    if (table->column_count == MOST_COLUMNS)
        return;
    char *printable = text_printable(title);

    /* With room for the arrow of the order. */
    table->columns[table->column_count++] =
        (struct pane_table_column){printable, type, *title ? text_columns(printable) + 1 : 0};
}

struct pane_table_row *pane_table_add_row(struct pane_table *table)
{
    g_array_set_size(table->rows, table->rows->len + 1);
    return pane_table_row_at(table, table->rows->len - 1);
}

void pane_table_add_number(struct pane_table *table, double value, const char *text)
{
    struct pane_table_row *row = pane_table_row_at(table, table->rows->len - 1);

    if (row->cell_count == table->column_count)
        return;
    struct pane_table_column *column = &table->columns[row->cell_count];
    char *printable = text_printable(text ? text : "");

    column->characters = MAX(column->characters, text_columns(printable));
    row->values[row->cell_count] = value;
    row->cells[row->cell_count++] = printable;
}

void pane_table_add_text(struct pane_table *table, const char *text)
{
    pane_table_add_number(table, (double)NAN, text);
}

void pane_table_add_duration(struct pane_table *table, double ns)
{
    pane_table_add_number(table, ns, isnan(ns) ? NULL : DURATION(ns));
}

struct sorting {
    int column;
    bool is_number;
    int sign;
};

static int compare_rows(const void *a, const void *b, void *data)
{
    const struct sorting *by = data;
    const struct pane_table_row *left = a;
    const struct pane_table_row *right = b;
    const double first = left->values[by->column];
    const double second = right->values[by->column];

    if (by->is_number && (isnan(first) || isnan(second)))
        return !!isnan(first) - !!isnan(second);
    if (by->is_number)
        return by->sign * COMPARE(second, first);
    return by->sign * strverscmp(left->cells[by->column], right->cells[by->column]);
}

void pane_table_sort(struct pane_table *table, struct pane_table_order order)
{
    const int column = order.column - 1;

    if (table->is_sortable && column >= 0 && column < table->column_count)
        g_array_sort_with_data(table->rows, compare_rows,
                               &(struct sorting){column,
                                                 table->columns[column].type == COLUMN_NUMBER,
                                                 order.is_reversed ? -1 : 1});
}

int pane_table_column_px(const struct pane_table *table, int index)
{
    const struct pane_table_column *column = &table->columns[index];
    const bool is_cut = column->type == COLUMN_TEXT && index + 1 < table->column_count;
    const int characters =
        is_cut ? MIN(column->characters, MOST_TEXT_CHARACTERS) : column->characters;

    if (characters == 0)
        return 0;
    return (int)(characters * CHARACTER_PX) + COLUMN_GAP_PX + (index == 0 ? SWATCH_PX : 0);
}

char *pane_table_text(const struct pane_table *table)
{
    GString *text = g_string_new(NULL);

    for (int i = 0; i < table->column_count; i++)
        g_string_append_printf(text, "%s%c", table->columns[i].title,
                               i + 1 < table->column_count ? '\t' : '\n');
    for (guint r = 0; r < table->rows->len; r++) {
        const struct pane_table_row *row = pane_table_row_at(table, r);

        for (int i = 0; i < row->cell_count; i++)
            g_string_append_printf(text, "%s%c", row->cells[i],
                                   i + 1 < row->cell_count ? '\t' : '\n');
    }
    return g_string_free(text, FALSE);
}
