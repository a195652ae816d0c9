/* The list of lanes and headings, sorted, folded and sized. Needs no window. */
#pragma once

#include "index/pick.h"
#include "picture/image.h"
#include "view/preferences.h"

enum row_type { ROW_LANE, ROW_RUN, ROW_PROCESS, ROW_SITE };

struct row {
    enum row_type type;
    int y; /* from the top of the list */
    int height;
    struct row_content content; /* a heading has the first lane under it */
    struct row_shape shape;
    int64_t group; /* a heading's key in the set of toggled groups */
    unsigned members;
    bool folded;
};

struct row_plan {
    const struct index *index;
    const struct trace_totals *totals; /* NULL while the index is being built */
    enum arrangement arrangement;
    enum sort sort;
    GHashTable *toggled; /* of int64_t: the groups that the user has folded or unfolded */
    int available_px;
    double scale;
    int taller_steps; /* away from the height that fits */
    bool squeeze;     /* there is no scroll bar, so lanes may get very thin */
    bool folds_all;   /* processes and sites start folded */
    bool mingles;     /* lanes are sorted across processes, which then have no headings */
};

/* An array of struct row. */
GArray *rows_new(const struct row_plan *plan);

static inline const struct row *rows_at(const GArray *rows, size_t index)
{
    return &g_array_index(rows, struct row, index);
}

/* A folded group shows the mean of its lanes. A folded run is hidden. */
static inline bool row_has_image(const struct row *row)
{
    return row->type == ROW_LANE || row->content.members > 0;
}

int rows_height(const GArray *rows);
/* The index of the row at a height; `rows->len` below the last. */
size_t rows_find(const GArray *rows, int y);
/* The row that shows a lane, preferably under the earliest of these sites; NULL if folded away. */
const struct row *rows_find_lane(const GArray *rows, const struct lane_index *lane,
                                 const uint32_t *sites, size_t site_count);
/* A folded heading that hides the span; NULL if none does. */
const struct row *rows_find_fold(const GArray *rows, const struct pick *pick);

int64_t run_group(unsigned run);
bool group_is_run(int64_t group);
