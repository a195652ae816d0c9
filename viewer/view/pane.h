/* The lower pane: what the user has chosen in it, and the contents that follow from that. */
#pragma once

#include "picture/color_rule.h"
#include "view/layout.h"
#include "view/pane_table.h"
#include "view/study.h"

struct scene;

enum { FLAME_ROW_PX = 19 };

struct plot_point {
    double x;
    double y_ns;
    unsigned series;
};

/* Runs against a parameter, with a series for each experiment's name. */
struct plot {
    char *title;
    GArray *points;    /* struct plot_point, by series and then by x */
    GPtrArray *series; /* their printable names */
};

/* What is not shown is NULL. */
struct pane_contents {
    char *caption;
    char *note; /* above the rest, or in place of it */
    struct pane_table *table;
    const struct flame *flame; /* the frame that has the whole width */
    /* At most one of these stands beside the table. */
    const struct site_time *histogram;
    struct pane_table *aside;
    struct plot *plot;
};

struct pane {
    struct study *study;       /* NULL until there is one; may be of an earlier range */
    struct contrast *contrast; /* likewise */
    struct pane_contents contents;
    struct pane_table_order orders[PANE_NONE];
    const struct flame *zoomed; /* NULL for the root */
    const char *file;           /* of the source to show; NULL for that of the hottest line */
    unsigned line;
    enum kind chosen_kind; /* at the scene's chosen site; may be KIND_NONE */
    int scroll_px;
    int sideways_px;
    bool is_too_large; /* the range is, to be studied unasked */
};

/* Makes the contents of the scene's tab. */
void pane_fill(struct scene *scene);
void pane_contents_clear(struct pane_contents *contents);

/* The chosen site's, or else the first; NULL if the study has none. */
const struct site_time *pane_site_time(const struct scene *scene);

/* One for each tab; the first four need the study. */
void pane_list_sites(const struct scene *scene, struct pane_contents *contents);
void pane_list_hot_lines(const struct scene *scene, struct pane_contents *contents);
void pane_show_flame(const struct scene *scene, struct pane_contents *contents);
void pane_list_source(const struct scene *scene, struct pane_contents *contents);
void pane_list_changes(const struct scene *scene, struct pane_contents *contents);
void pane_list_runs(const struct scene *scene, struct pane_contents *contents);

struct pane_layout {
    struct rect note;
    struct rect titles; /* of the columns */
    struct rect body;   /* what scrolls */
    struct rect scrollbar;
    struct rect aside;
    int content_px;
    int content_width_px;
};

struct pane_layout pane_layout(const struct pane_contents *contents, const struct layout *layout);
