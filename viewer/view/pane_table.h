/* A table of the lower pane: its texts, what they sort by, and what a click on a row does. */
#pragma once

#include "analysis/hot/flame.h"
#include "index/pick.h"

enum { MOST_COLUMNS = 12, TABLE_ROW_PX = 20 };

enum target_type {
    TARGET_NONE,
    TARGET_COLUMN, /* column */
    TARGET_SITE,   /* where.site, where.kind */
    TARGET_LINE,   /* file, line */
    TARGET_BUCKET, /* where, count, least_ns, most_ns */
    TARGET_FLAME,  /* flame */
};

/* Something to click in the pane. Each type names the members that it uses. */
struct pane_target {
    enum target_type type;
    int column;
    struct whereabouts where;
    const char *file; /* lasts as long as the trace */
    unsigned line;
    uint64_t count;
    double least_ns;
    double most_ns;
    const struct flame *flame;
};

enum column_type { COLUMN_TEXT, COLUMN_NUMBER, COLUMN_CODE };

struct pane_table_column {
    char *title;
    enum column_type type;
    int characters; /* of its widest cell */
};

struct pane_table_row {
    char *cells[MOST_COLUMNS];
    double values[MOST_COLUMNS]; /* of numbers; NaN for none */
    int cell_count;
    uint32_t color; /* of a swatch; 0 for none */
    double share;   /* of a bar behind the row */
    bool is_marked;
    struct pane_target target;
};

struct pane_table {
    struct pane_table_column columns[MOST_COLUMNS];
    int column_count;
    GArray *rows;
    bool is_sortable;
};

struct pane_table_order {
    int column; /* from 1; 0 leaves the rows as they were added */
    bool is_reversed;
};

struct pane_table *pane_table_new(bool is_sortable);
void pane_table_free(struct pane_table *table);

/* All texts are made printable. Columns and cells beyond the most are dropped. */
void pane_table_add_column(struct pane_table *table, const char *title, enum column_type type);
/* The result is valid until the next row is added. */
struct pane_table_row *pane_table_add_row(struct pane_table *table);
/* These add to the last row. A NULL text is empty. */
void pane_table_add_text(struct pane_table *table, const char *text);
void pane_table_add_number(struct pane_table *table, double value, const char *text);
/* NaN is empty. */
void pane_table_add_duration(struct pane_table *table, double ns);

/* Numbers from the largest down, and texts from A. */
void pane_table_sort(struct pane_table *table, struct pane_table_order order);
/* Before scaling. */
int pane_table_column_px(const struct pane_table *table, int index);
/* The titles and rows, with tabs between the cells. For g_free. */
char *pane_table_text(const struct pane_table *table);

static inline struct pane_table_row *pane_table_row_at(const struct pane_table *table, size_t index)
{
    return &g_array_index(table->rows, struct pane_table_row, index);
}
