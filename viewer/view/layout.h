/* Where everything lies, in device pixels. Depends on no font and no window. */
#pragma once

#include <glib.h>

#include "view/commands.h"

struct rect {
    int x, y, width, height;
};

/* In the order of their commands. */
enum pane_tab { PANE_SITES, PANE_HOT, PANE_FLAME, PANE_SOURCE, PANE_DIFF, PANE_RUNS, PANE_NONE };

static inline bool pane_tab_follows_range(enum pane_tab tab)
{
    return tab <= PANE_SOURCE;
}

enum { MOST_NOTICES = 3, LEAST_HEIGHT_FOR_CHARTS_PX = 340 };

struct layout_request {
    int width;
    int height;
    double scale;
    bool interactive; /* else a title takes the toolbar's place, and there is no scroll bar */
    bool panel;
    bool long_names;
    int notices;
    int legend_entries;
    int legend_cell_px; /* before scaling */
    enum command menu;  /* the one that is open */
    bool is_figure;     /* for a paper, which has a caption in place of a title */
    int lanes_px;       /* if not 0, the height is what gives the lanes this much */
    double pane_share;  /* of the height that it shares with the plots; 0 if it is closed */
    bool has_histogram;
};

/* What is not shown has no height. The plots all share the x and width of `lanes`. */
struct layout {
    double scale;
    struct rect window;
    struct rect toolbar;
    struct rect notices;
    struct rect overview;
    struct rect detail;
    struct rect ruler;
    struct rect names;
    struct rect lanes;
    struct rect scrollbar;
    struct rect legend;
    struct rect tabs;
    struct rect pane;
    struct rect panel;
    struct rect status;
    struct rect menu;
    struct rect controls[COMMAND_COUNT]; /* buttons, and the entries of the open menu */
    enum command entries[COMMAND_COUNT]; /* of that menu; ends with COMMAND_NONE */
    int legend_columns;
};

struct layout layout_new(const struct layout_request *request);

enum command layout_control_at(const struct layout *layout, int x, int y);
struct rect layout_legend_cell(const struct layout *layout, int index);

/* As the next two, for any scroll bar. */
struct rect scrollbar_thumb(const struct layout *layout, struct rect bar, int content_px,
                            int scroll_px);
int scrollbar_scroll_for(const struct layout *layout, struct rect bar, int content_px, int y);

/* No height when everything fits. */
struct rect layout_thumb(const struct layout *layout, int content_px, int scroll_px);
/* The inverse: the scrolling that puts the thumb's top at `y`. */
int layout_scroll_for_thumb(const struct layout *layout, int content_px, int y);

static inline int layout_px(const struct layout *layout, double px)
{
    return (int)(px * layout->scale + 0.5);
}

static inline int rect_right(struct rect rect)
{
    return rect.x + rect.width;
}

static inline int rect_bottom(struct rect rect)
{
    return rect.y + rect.height;
}

static inline bool rect_contains(struct rect rect, int x, int y)
{
    return x >= rect.x && x < rect_right(rect) && y >= rect.y && y < rect_bottom(rect);
}

static inline struct rect rect_inset(struct rect rect, int across, int down)
{
    return (struct rect){rect.x + across, rect.y + down, rect.width - 2 * across,
                         rect.height - 2 * down};
}

static inline struct rect cut_top(struct rect *rest, int height)
{
    struct rect top = {rest->x, rest->y, rest->width, MIN(height, rest->height)};

    rest->y += top.height;
    rest->height -= top.height;
    return top;
}

static inline struct rect cut_bottom(struct rect *rest, int height)
{
    height = MIN(height, rest->height);
    rest->height -= height;
    return (struct rect){rest->x, rect_bottom(*rest), rest->width, height};
}

static inline struct rect cut_right(struct rect *rest, int width)
{
    rest->width -= width;
    return (struct rect){rect_right(*rest), rest->y, width, rest->height};
}
