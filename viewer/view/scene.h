/* Everything that one frame shows. The application decides it; the painter only reads it. */
#pragma once

#include "index/critical_path.h"
#include "index/search.h"
#include "picture/render_pool.h"
#include "view/axis.h"
#include "view/chooser.h"
#include "view/document.h"
#include "view/layout.h"
#include "view/pane.h"
#include "view/rows.h"

enum panel { PANEL_NONE, PANEL_DETAILS, PANEL_FINDINGS };

struct scene {
    struct document *document; /* NULL until one has been opened */
    const struct trace_totals *totals;
    struct layout layout;
    struct preferences preferences;
    bool interactive;

    struct axis axis;
    GArray *rows;
    int scroll_px;
    bool folds_all;
    bool shows_path;
    struct critical_path *path; /* NULL until found */
    bool *shown;                /* per run */
    struct delivery delivery;
    size_t first_delivered; /* the row from which the delivery's lanes count */

    struct matches focused;
    struct pick selection;
    GArray *links;            /* struct link; NULL until found */
    struct pick worst;        /* the chosen finding's instance, which need not be a span */
    struct interval measured; /* empty for none, like the next */
    struct interval dragged;
    uint32_t chosen_site; /* of the selection, the finding or a row of the pane; else NO_SITE */
    enum focus focus;

    struct pane pane;
    GArray *sheet; /* the panel's */
    enum panel panel;
    int panel_scroll_px;
    GArray *legend; /* NULL when hidden */
    GArray *tooltip;
    enum command menu;
    enum command hovered;
    bool help;
    int pointer_x; /* both -1 outside the window */
    int pointer_y;

    GString *search;         /* NULL unless it is being typed */
    struct chooser *chooser; /* NULL unless a trace to open is being chosen */
    char *message;
    const char *busy_with; /* NULL when there is nothing to wait for */
    double progress;       /* negative when unknown */
};

struct color_rule scene_color_rule(const struct scene *scene);
/* As `legend_new` gives. */
GArray *scene_legend(const struct scene *scene);
struct grid scene_grid(const struct scene *scene);
struct grid scene_whole_grid(const struct scene *scene);

/* Between window coordinates and the timeline. Results far outside the window are clamped. */
int scene_x(const struct scene *scene, struct grid grid, int64_t time_ns);
int64_t scene_time(const struct scene *scene, struct grid grid, int x);
struct rect scene_row_rect(const struct scene *scene, const struct row *row);
/* These two give NULL if there is none. */
const struct row *scene_row_at(const struct scene *scene, int y);
const struct row *scene_row_of(const struct scene *scene, const struct pick *pick);
/* Of a row that is in sight; else empty. */
struct row_images scene_images(const struct scene *scene, const struct row *row);
/* The part of its row that a span takes. */
struct rect scene_span_rect(const struct scene *scene, const struct row *row,
                            const struct span *span);

/* The selection, or else the finding's instance. Without a lane if there is neither. */
static inline const struct pick *scene_chosen(const struct scene *scene)
{
    return scene->selection.lane ? &scene->selection : &scene->worst;
}

/* Whether a toggle is on, or a choice is the current one. */
bool scene_command_is_on(const struct scene *scene, enum command command);

/* Shows a line in the status bar until the next input. */
void scene_say(struct scene *scene, const char *format, ...) G_GNUC_PRINTF(2, 3);
