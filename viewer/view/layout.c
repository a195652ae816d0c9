#include "view/layout.h"

enum {
    TOOLBAR_PX = 40,
    BUTTON_PX = 26,
    MARGIN_PX = 8,
    NOTICE_PX = 22,
    OVERVIEW_PX = 34,
    DETAIL_PX = 44,
    RULER_PX = 24,
    NAMES_PX = 112,
    LONG_NAMES_PX = 172,
    SCROLLBAR_PX = 14,
    LEAST_THUMB_PX = 28,
    LEGEND_ROW_PX = 20,
    MOST_LEGEND_PERCENT = 40, /* of the height that it shares with the plots */
    PANEL_PX = 360,
    STATUS_PX = 24,
    MENU_PX = 228,
    LEAST_ENTRY_PX = 16,
    TABS_PX = 28,
    TAB_PX = 74,
    LONGEST_PX = 108,
    LEAST_PLOTS_PX = 230,
};

/* A narrow window moves buttons into More, those of the highest rank first. */
static const struct button {
    enum command command;
    int width_px;
    int gap_before_px;
    int rank;
} BUTTONS[] = {
    {COMMAND_ZOOM_UP, 72, 0, 0},    {COMMAND_ZOOM_DOWN, 90, 1, 0},
    {COMMAND_WHOLE, 82, 1, 7},      {COMMAND_VIEW_THREADS, 68, 8, 4},
    {COMMAND_VIEW_SITES, 50, 1, 4}, {COMMAND_COLOR_MENU, 124, 8, 3},
    {COMMAND_SORT_MENU, 128, 1, 3}, {COMMAND_HIGHLIGHT, 74, 8, 6},
    {COMMAND_ONLY, 48, 1, 6},       {COMMAND_SEARCH, 62, 8, 7},
    {COMMAND_DETAILS, 62, 8, 5},    {COMMAND_FINDINGS, 70, 1, 5},
    {COMMAND_LEGEND, 112, 8, 1},    {COMMAND_MORE_MENU, 62, 8, 0},
    {COMMAND_EXIT, 44, 8, 0},
};

enum { HIGHEST_RANK = 7 };

/* Returns the right edge of the last. */
static int place_buttons(struct layout *layout, int highest_rank)
{
    const int height = layout_px(layout, BUTTON_PX);
    int x = layout_px(layout, MARGIN_PX);

    for (size_t i = 0; i < G_N_ELEMENTS(BUTTONS); i++) {
        struct rect *rect = &layout->controls[BUTTONS[i].command];

        *rect = (struct rect){0};
        if (BUTTONS[i].rank > highest_rank)
            continue;
        *rect = (struct rect){x + layout_px(layout, BUTTONS[i].gap_before_px),
                              (layout->toolbar.height - height) / 2,
                              layout_px(layout, BUTTONS[i].width_px), height};
        x = rect_right(*rect);
    }
    return x;
}

static void place_toolbar(struct layout *layout)
{
    const int right = layout->window.width - layout_px(layout, MARGIN_PX);
    struct rect *exit = &layout->controls[COMMAND_EXIT];

    for (int rank = HIGHEST_RANK; place_buttons(layout, rank) > right && rank > 0;)
        rank--;
    exit->x = MAX(exit->x, right - exit->width);
}

/* Returns how many. */
static int list_entries(struct layout *layout, enum command menu)
{
    int count = 0;

    for (size_t i = 0; menu == COMMAND_MORE_MENU && i < G_N_ELEMENTS(BUTTONS); i++)
        if (layout->controls[BUTTONS[i].command].height == 0)
            layout->entries[count++] = BUTTONS[i].command;
    for (const enum command *command = command_menu(menu); *command; command++)
        layout->entries[count++] = *command;
    return count;
}

/* In a low window the entries close up, and then take more columns. */
static void place_menu(struct layout *layout, enum command menu)
{
    const struct rect button =
        layout->controls[layout->controls[menu].height > 0 ? menu : COMMAND_MORE_MENU];
    const int count = list_entries(layout, menu);
    const int padding = layout_px(layout, 4);
    const int top = MAX(rect_bottom(button) + 2 * padding, layout->toolbar.height);
    const int room = layout->window.height - padding - top;
    const int most_rows = MAX(room / layout_px(layout, LEAST_ENTRY_PX), 1);
    const int columns = MAX((count + most_rows - 1) / most_rows, 1);
    const int rows = MAX((count + columns - 1) / columns, 1);
    const int height = CLAMP(room / rows, 1, button.height);
    const int width = MIN(layout_px(layout, MENU_PX) - 2 * padding,
                          (layout->window.width - 2 * padding) / columns);
    const int left = MIN(button.x + padding, layout->window.width - padding - columns * width);

    layout->menu =
        rect_inset((struct rect){left, top, columns * width, rows * height}, -padding, -padding);
    for (int i = 0; i < count; i++)
        layout->controls[layout->entries[i]] =
            (struct rect){left + i / rows * width, top + i % rows * height, width, height};
}

static void place_tabs(struct layout *layout, bool has_histogram)
{
    const int margin = layout_px(layout, MARGIN_PX);
    const int width = MIN(layout_px(layout, TAB_PX), (layout->tabs.width - 2 * margin) / PANE_NONE);
    struct rect tab = rect_inset(layout->tabs, 0, layout_px(layout, 3));

    for (int i = 0; i < PANE_NONE; i++)
        layout->controls[COMMAND_PANE_SITES + i] =
            (struct rect){margin + i * width, tab.y, width - layout_px(layout, 1), tab.height};
    tab.width = layout_px(layout, LONGEST_PX);
    tab.x = rect_right(layout->tabs) - margin - tab.width;
    if (has_histogram && tab.x > margin + PANE_NONE * width)
        layout->controls[COMMAND_LONGEST] = tab;
}

/* A window that is too low for the charts has no room for the pane either. */
static void place_pane(struct layout *layout, const struct layout_request *request,
                       struct rect *rest)
{
    const int tabs_px = layout_px(layout, TABS_PX);
    const int most_px = rest->height - tabs_px - layout_px(layout, LEAST_PLOTS_PX);

    if (most_px < 2 * tabs_px || (!request->interactive && request->pane_share == 0))
        return;
    layout->pane = cut_bottom(rest, MIN((int)(request->pane_share * rest->height), most_px));
    layout->tabs = cut_bottom(rest, tabs_px);
    if (request->interactive)
        place_tabs(layout, request->has_histogram);
}

static void place_legend(struct layout *layout, const struct layout_request *request,
                         struct rect *rest)
{
    const int margin = layout_px(layout, MARGIN_PX);
    const int cell = layout_px(layout, request->legend_cell_px);
    const int pitch = layout_px(layout, LEGEND_ROW_PX);
    const int most_rows = MAX((rest->height * MOST_LEGEND_PERCENT / 100 - margin) / pitch, 1);

    layout->legend_columns = MAX((rest->width - 2 * margin) / MAX(cell, 1), 1);
    int rows = (request->legend_entries + layout->legend_columns - 1) / layout->legend_columns;

    if (rows > 0)
        layout->legend = cut_bottom(rest, MIN(rows, most_rows) * pitch + margin);
}

static void place_plots(struct layout *layout, const struct layout_request *request,
                        struct rect rest)
{
    const int names =
        MIN(layout_px(layout, request->long_names ? LONG_NAMES_PX : NAMES_PX), rest.width / 3);
    const int margin = layout_px(layout, MARGIN_PX);
    struct rect bar = cut_right(&rest, layout_px(layout, SCROLLBAR_PX));

    rest.x += names;
    rest.width = MAX(rest.width - names, 1);
    if (request->lanes_px > 0 ||
        layout->window.height >= layout_px(layout, LEAST_HEIGHT_FOR_CHARTS_PX)) {
        cut_top(&rest, margin);
        layout->overview = cut_top(&rest, layout_px(layout, OVERVIEW_PX));
        cut_top(&rest, margin);
        layout->detail = cut_top(&rest, layout_px(layout, DETAIL_PX));
    }
    layout->ruler = cut_top(&rest, layout_px(layout, RULER_PX));
    layout->lanes = rest;
    layout->names = (struct rect){0, rest.y, names, rest.height};
    if (request->interactive)
        layout->scrollbar = (struct rect){bar.x, rest.y, bar.width, rest.height};
}

static struct layout place_all(const struct layout_request *request)
{
    struct layout layout = {request->scale, .window = {0, 0, request->width, request->height}};
    struct rect rest = layout.window;

    layout.toolbar = cut_top(&rest, request->is_figure ? 0 : layout_px(&layout, TOOLBAR_PX));
    layout.notices =
        cut_top(&rest, MIN(request->notices, MOST_NOTICES) * layout_px(&layout, NOTICE_PX));
    if (request->interactive) {
        layout.status = cut_bottom(&rest, layout_px(&layout, STATUS_PX));
        place_toolbar(&layout);
    }
    if (request->panel)
        layout.panel = cut_right(&rest, MIN(layout_px(&layout, PANEL_PX), rest.width / 2));
    place_pane(&layout, request, &rest);
    place_legend(&layout, request, &rest);
    place_plots(&layout, request, rest);
    if (command_menu(request->menu))
        place_menu(&layout, request->menu);
    return layout;
}

struct layout layout_new(const struct layout_request *request)
{
    struct layout layout = place_all(request);
    struct layout_request fitted = *request;

    /* More height may bring another row of the legend. */
    for (int round = 0; request->lanes_px > 0 && round < 4; round++) {
        fitted.height += request->lanes_px - layout.lanes.height;
        layout = place_all(&fitted);
    }
    return layout;
}

enum command layout_control_at(const struct layout *layout, int x, int y)
{
    const bool in_menu = rect_contains(layout->menu, x, y); /* which may lie over the tabs */

    for (const enum command *entry = layout->entries; in_menu && *entry; entry++)
        if (rect_contains(layout->controls[*entry], x, y))
            return *entry;
    for (enum command command = COMMAND_NONE; !in_menu && command < COMMAND_COUNT; command++)
        if (rect_contains(layout->controls[command], x, y))
            return command;
    return COMMAND_NONE;
}

struct rect layout_legend_cell(const struct layout *layout, int index)
{
    const int margin = layout_px(layout, MARGIN_PX);
    const int width = (layout->legend.width - 2 * margin) / layout->legend_columns;
    const int height = layout_px(layout, LEGEND_ROW_PX);

    return (struct rect){layout->legend.x + margin + index % layout->legend_columns * width,
                         layout->legend.y + margin / 2 + index / layout->legend_columns * height,
                         width, height};
}

struct rect scrollbar_thumb(const struct layout *layout, struct rect bar, int content_px,
                            int scroll_px)
{
    if (content_px <= bar.height || bar.height == 0)
        return (struct rect){0};
    int height = (int)((double)bar.height * bar.height / content_px);
    height = MIN(MAX(height, layout_px(layout, LEAST_THUMB_PX)), bar.height);
    double progress = (double)scroll_px / (content_px - bar.height);

    return (struct rect){bar.x, bar.y + (int)(progress * (bar.height - height)), bar.width, height};
}

int scrollbar_scroll_for(const struct layout *layout, struct rect bar, int content_px, int y)
{
    int travel = MAX(bar.height - scrollbar_thumb(layout, bar, content_px, 0).height, 1);

    return (int)(CLAMP((double)(y - bar.y) / travel, 0, 1) * MAX(content_px - bar.height, 0));
}

struct rect layout_thumb(const struct layout *layout, int content_px, int scroll_px)
{
    return scrollbar_thumb(layout, layout->scrollbar, content_px, scroll_px);
}

int layout_scroll_for_thumb(const struct layout *layout, int content_px, int y)
{
    return scrollbar_scroll_for(layout, layout->scrollbar, content_px, y);
}
