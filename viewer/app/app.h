/*
 * The viewer without its window: takes commands, pointer events and the results of background
 * work, and keeps the scene up to date. Everything here runs on one thread.
 */
#pragma once

#include "analysis/report.h"
#include "app/background_job.h"
#include "paint/painter.h"

enum job_name {
    JOB_OPEN,
    JOB_FINDINGS,
    JOB_MEASURE,
    JOB_LINKS,
    JOB_ENDINGS,
    JOB_HOLDS,
    JOB_SERIAL_CODE,
    JOB_PATH,
    JOB_STUDY,
    JOB_CONTRAST,
    JOB_COUNT,
};

/* Unasked, the viewer reads no more than this a second time. */
enum { MOST_RECORDS_READ_AGAIN = 20000000 };

enum drag {
    DRAG_NONE,
    DRAG_ZOOM,
    DRAG_MEASURE,
    DRAG_PAN,
    DRAG_THUMB,
    DRAG_PANE_THUMB,
    DRAG_TABS,
    DRAG_FIRST_BAR,
    DRAG_SECOND_BAR,
    DRAG_BOTH_BARS,
};

struct dragging {
    enum drag kind;
    int x; /* this and the next three are as they were at the press */
    int y;
    struct interval range;
    int scroll_px;
    bool moved;
    bool selected; /* it turned out to be a click on a span */
};

/* What the command line asks of the first trace. */
struct start {
    struct interval range; /* 0 and INT64_MAX unless given */
    unsigned finding;
    enum alignment alignment; /* of later traces too */
    bool shows_path;
    bool folds_all;
};

struct app {
    struct scene scene;
    struct painted painted;
    void (*wake)(void); /* called from any thread when `app_update` has something new to show */
    int width;
    int height;
    double scale;
    struct start start;
    char **paths;
    GError *failure; /* what the command line asked for cannot be shown */
    char *copied;    /* for the window to put on the clipboard */
    enum picture_format wanted_picture;
    bool exiting;
    bool is_figure;

    struct render_pool *render_pool;
    struct background_job jobs[JOB_COUNT];
    guint notices_said;
    bool settles_holds; /* or has done so */

    GHashTable *toggled;
    struct row_plan planned; /* what `scene.rows` were made from; cleared to have them remade */
    int taller_steps;
    bool legend_wanted;
    bool sheet_is_stale;
    bool tooltip_is_stale;

    struct matches matches; /* of the last search */
    struct report *findings;
    struct report *measurement;
    unsigned finding;
    bool finding_is_new; /* and so may lie outside the panel's view */
    bool shows_measurement;
    struct dragging drag;

    double pane_share;           /* 0 until the user has dragged it */
    struct scope wanted_scope;   /* of the study that is being made */
    struct scope insisted_scope; /* to be studied however large it is */
    unsigned measured_run;
    unsigned contrasted_runs[2];
    bool pane_is_stale;
    bool reveals_marked_row;
};

/* app.c */
struct app *app_new(struct preferences preferences, struct start start, bool interactive,
                    void (*wake)(void));
void app_free(struct app *app);
void app_resize(struct app *app, int width, int height, double scale);
/* In the background. The trace that is open stays so if this one cannot be read. */
void app_open(struct app *app, char **paths);
/* Has the critical path found, if it is shown and the view has left what is known of it. */
void app_want_path(struct app *app);
/* Picks up finished background work. */
void app_receive(struct app *app);
/* Whether the scene is exact, with no more background work to come. */
bool app_is_settled(const struct app *app);

/* frame.c */
/* Brings the scene up to date, waiting up to so long for exact images. */
void app_update(struct app *app, int64_t patience_us);

/* arrange.c */
/* Brings the layout and the rows up to date. */
void app_arrange(struct app *app);
/* For the scene as it is, in a window of the application's size. */
struct layout_request app_layout_request(const struct app *app, const GArray *legend);
void app_fold_all(struct app *app);
void app_toggle_group(struct app *app, int64_t group);

/* actions.c */
void app_command(struct app *app, enum command command);
/* A typed character, or SDL's name for another key. */
void app_key(struct app *app, const char *key, bool typed);

/* Whether the key was one that changes a line of text. */
bool edit_line(GString *line, const char *key, bool typed);

/* opening.c */
/* With `adds`, the trace will open beside those that are open. */
void app_choose_file(struct app *app, bool adds);
void app_chooser_key(struct app *app, const char *key, bool typed);
void app_chooser_press(struct app *app);

/* saving.c */
void app_copy(struct app *app);
/* Saves the wanted picture, if there is one and the scene is exact. */
void app_save_picture(struct app *app, const struct fonts *fonts);

/* selection.c */
/* NULL clears the selection. */
void app_select(struct app *app, const struct pick *pick);
/* Selects a span and brings it into sight. */
void app_visit(struct app *app, struct whereabouts where);
/* Of the selection or the finding, or on its own. The pane follows it. */
void app_choose_site(struct app *app, uint32_t site, enum kind kind);
void app_reveal_lane(struct app *app, const struct pick *pick);
void app_focus(struct app *app, enum focus focus);
void app_search(struct app *app, const char *text);
void app_search_step(struct app *app, bool backward);

/* reports.c */
void app_want_findings(struct app *app);
void app_show_finding(struct app *app, unsigned number);
void app_measure(struct app *app, unsigned run, struct interval range);
void app_receive_reports(struct app *app);
void app_drop_reports(struct app *app);
/* The run that the findings are about: the selection's, else the newest that is shown. */
unsigned app_current_run(const struct app *app);

/* pane.c */
/* Starts and picks up the pane's background work, and brings its contents up to date. */
void app_update_pane(struct app *app);
void app_drop_pane(struct app *app);
void app_show_tab(struct app *app, enum pane_tab tab);
void app_show_source(struct app *app, const char *file, unsigned line);
void app_go_to_longest(struct app *app);
void app_press_pane(struct app *app, int clicks);
/* NULL where there is nothing to say. */
GArray *app_pane_tooltip(const struct app *app);

/* pointer.c */
enum pointer_button { BUTTON_MAIN, BUTTON_OTHER };
void app_press(struct app *app, enum pointer_button button, bool shift, int clicks);
/* To -1, -1 on leaving the window. */
void app_move(struct app *app, int x, int y);
void app_release(struct app *app);
/* Positive turns are away from the user, and to the right. */
void app_wheel(struct app *app, double turns, double sideways, bool shift);

/* hover.c */
/* The span or event line that is drawn at the pointer. */
bool app_pick_at_pointer(const struct app *app, struct pick *pick);
/* NULL where there is nothing to say. */
GArray *app_tooltip(const struct app *app);

/* state.c */
/* One line of JSON that says what is on screen, for tests and benchmarks. */
void app_print_state(const struct app *app, double frame_ms, int64_t sent_pixels);
