/* Text in columns that are as wide as their contents. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct table;

/* One letter for each column: l or r, for how it is aligned. */
struct table *table_new(const char *alignment);
/* Cells fill row after row. The text is made safe for a terminal. */
void table_add(struct table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Ends with NULL. */
void table_add_words(struct table *table, ...) G_GNUC_NULL_TERMINATED;
/* Leaves the row's other cells empty; at the start of a row, makes an empty line. */
void table_skip_row(struct table *table);
/* Says what the row that is begun next is about. The table's maker documents the type. */
void table_set_row_subject(struct table *table, const void *subject);

/*
 * For other renderers than `table_write`. A page's tables have their headings as row 0, and a row
 * that starts with a space continues the one above.
 */
size_t table_row_count(const struct table *table);
size_t table_column_count(const struct table *table);
bool table_is_right_aligned(const struct table *table, size_t column);
const char *table_cell(const struct table *table, size_t row, size_t column);
/* NULL if none was set. */
const void *table_row_subject(const struct table *table, size_t row);

void table_write(const struct table *table, FILE *out);
void table_free(struct table *table);
/* Prints on stdout, and frees the table. */
void table_print(struct table *table);
