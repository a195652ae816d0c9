#include "present/table.h"

#include <string.h>

#include "trace/text.h"

/* A longer cell pushes the rest of its own row along, and leaves the other rows narrow. */
enum { WIDEST_COLUMN = 60, COLUMN_GAP = 2 };

struct table {
    const char *alignment;
    size_t columns;
    int *widths;
    GPtrArray *cells;
    GPtrArray *subjects; /* by row, up to the last that has one */
};

struct table *table_new(const char *alignment)
{
    struct table *table = g_new(struct table, 1);
    size_t columns = strlen(alignment);

    *table = (struct table){alignment, columns, g_new0(int, columns),
                            g_ptr_array_new_with_free_func(g_free), g_ptr_array_new()};
    return table;
}

void table_add(struct table *table, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    char *cell = text_printable(text);
    int width = text_columns(cell);
    int *widest = &table->widths[table->cells->len % table->columns];

    if (width > *widest && width <= WIDEST_COLUMN)
        *widest = width;
    g_ptr_array_add(table->cells, cell);
}

void table_add_words(struct table *table, ...)
{
    va_list words;

    va_start(words, table);
    for (const char *word = va_arg(words, const char *); word; word = va_arg(words, const char *))
        table_add(table, "%s", word);
    va_end(words);
}

void table_skip_row(struct table *table)
{
    do
        table_add(table, "%s", "");
    while (table->cells->len % table->columns != 0);
}

void table_set_row_subject(struct table *table, const void *subject)
{
    g_ptr_array_set_size(table->subjects, (int)table_row_count(table));
    g_ptr_array_add(table->subjects, (void *)subject);
}

size_t table_row_count(const struct table *table)
{
    return table->cells->len / table->columns;
}

size_t table_column_count(const struct table *table)
{
    return table->columns;
}

bool table_is_right_aligned(const struct table *table, size_t column)
{
    return table->alignment[column] == 'r';
}

const char *table_cell(const struct table *table, size_t row, size_t column)
{
    return table->cells->pdata[row * table->columns + column];
}

const void *table_row_subject(const struct table *table, size_t row)
{
    return row < table->subjects->len ? table->subjects->pdata[row] : NULL;
}

void table_write(const struct table *table, FILE *out)
{
    int spaces = 0; /* held back until text follows them */

    for (unsigned i = 0; i < table->cells->len; i++) {
        const char *cell = table->cells->pdata[i];
        size_t column = i % table->columns;
        int padding = table->widths[column] - text_columns(cell);
        int before = table_is_right_aligned(table, column) ? MAX(padding, 0) : 0;

        spaces += before;
        if (*cell) {
            fprintf(out, "%*s%s", spaces, "", cell);
            spaces = 0;
        }
        spaces += MAX(padding, 0) - before + COLUMN_GAP;
        if (column + 1 == table->columns) {
            fputc('\n', out);
            spaces = 0;
        }
    }
}

void table_free(struct table *table)
{
    g_ptr_array_unref(table->cells);
    g_ptr_array_unref(table->subjects);
    g_free(table->widths);
    g_free(table);
}

void table_print(struct table *table)
{
    table_write(table, stdout);
    table_free(table);
}
