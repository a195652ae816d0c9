#include "view/commands.h"

#include <glib.h>

const struct command_info COMMANDS[COMMAND_COUNT] = {
    [COMMAND_ZOOM_UP] = {"zoom-up", "Zoom up", "+ =", "Zoom in on the middle"},
    [COMMAND_ZOOM_DOWN] = {"zoom-down", "Zoom down", "-", "Back to a wider view, or zoom out"},
    [COMMAND_UNDO] = {"undo", NULL, "Backspace", "Previous view"},
    [COMMAND_WHOLE] = {"whole", "Whole run", "Home", "Show everything"},
    [COMMAND_FIT] = {"fit", "Fit the selection", "f", "Fit the selection"},
    [COMMAND_KEPT] = {"kept", NULL, "e", "Go to the nearest kept stretch"},
    [COMMAND_ZOOM_IN] = {"zoom-in", NULL, "w", "Zoom in at the pointer"},
    [COMMAND_ZOOM_OUT] = {"zoom-out", NULL, "s", "Zoom out at the pointer"},
    [COMMAND_PAN_LEFT] = {"pan-left", NULL, "a Left", "Pan left"},
    [COMMAND_PAN_RIGHT] = {"pan-right", NULL, "d Right", "Pan right"},
    [COMMAND_SCROLL_UP] = {"scroll-up", NULL, "Up", "Scroll up"},
    [COMMAND_SCROLL_DOWN] = {"scroll-down", NULL, "Down", "Scroll down"},
    [COMMAND_PAGE_UP] = {"page-up", NULL, "PageUp", "Scroll a page up"},
    [COMMAND_PAGE_DOWN] = {"page-down", NULL, "PageDown", "Scroll a page down"},
    [COMMAND_TALLER] = {"taller", "Taller lanes", "]", "Taller lanes"},
    [COMMAND_SHORTER] = {"shorter", "Shorter lanes", "[", "Shorter lanes"},
    [COMMAND_FOLD] = {"fold", "Fold all groups", "z", "Fold or unfold all groups"},
    [COMMAND_PATH] = {"path", "Critical path", "k", "Show the critical path"},
    [COMMAND_ALIGN] = {"align", "Align runs by the clock", NULL, "Put all runs on the wall clock"},
    [COMMAND_VIEW_THREADS] = {"threads", "Threads", "1", "Thread View: a lane per thread"},
    [COMMAND_VIEW_SITES] = {"sites", "Sites", "2", "Site View: lanes per region or task"},
    [COMMAND_COLOR_STATE] = {"color-state", "State"},
    [COMMAND_COLOR_SITE] = {"color-site", "Site"},
    [COMMAND_COLOR_CORE] = {"color-core", "Core"},
    [COMMAND_COLOR_DATA] = {"color-data", "Data id"},
    [COMMAND_COLOR_DEVICE] = {"color-device", "Device"},
    [COMMAND_PALETTE] = {"palette", "Colour-blind-safe palette"},
    [COMMAND_THEME] = {"theme", "Light theme", "l", "Light or dark theme"},
    [COMMAND_SORT_NUMBER] = {"sort-number", "Number"},
    [COMMAND_SORT_NAME] = {"sort-name", "Name A\u2013Z"},
    [COMMAND_SORT_NAME_DOWN] = {"sort-name-down", "Name Z\u2013A"},
    [COMMAND_SORT_WORK] = {"sort-work", "Work"},
    [COMMAND_HIGHLIGHT] = {"highlight", "Highlight", "h", "Highlight the selected site"},
    [COMMAND_ONLY] = {"only", "Only", "o", "Show only the selected site"},
    [COMMAND_SEARCH] = {"search", "Search", "/", "Search by name, kind or file:line"},
    [COMMAND_NEXT] = {"next", NULL, "n", "Next match"},
    [COMMAND_PREVIOUS] = {"previous", NULL, "N", "Previous match"},
    [COMMAND_DETAILS] = {"details", "Details", "i", "Details of the selection or the run"},
    [COMMAND_FINDINGS] = {"findings", "Findings", "g", "Findings: where time is to gain"},
    [COMMAND_PANE_SITES] = {"pane-sites", "Table", "3", "Sites by time; again to close"},
    [COMMAND_PANE_HOT] = {"pane-hot", "Hot lines", "4", "The hot lines"},
    [COMMAND_PANE_FLAME] = {"pane-flame", "Flame", "5", "A flame graph of the samples"},
    [COMMAND_PANE_SOURCE] = {"pane-source", "Source", "6", "The source, with each line's share"},
    [COMMAND_PANE_DIFF] = {"pane-diff", "Diff", "7", "What changed between two runs"},
    [COMMAND_PANE_RUNS] = {"pane-runs", "Runs", "8", "Runs against a parameter"},
    [COMMAND_LONGEST] = {"longest", "Go to longest", "m", "Go to the site's longest instance"},
    [COMMAND_LEGEND] = {"legend", "ShowColorMap", "c", "Show or hide the legend"},
    [COMMAND_COPY] = {"copy", "Copy", "Ctrl-C", "Copy what the pointer is on"},
    [COMMAND_OPEN] = {"open", "Open\u2026", "Ctrl-O", "Open a trace"},
    [COMMAND_ADD] = {"add", "Compare with\u2026", "Ctrl-D", "Open a trace beside these"},
    [COMMAND_SAVE_SVG] = {"save-svg", "Save an SVG", "v", "Save an SVG in this directory"},
    [COMMAND_SAVE_PNG] = {"save-png", "Save a PNG", "p", "Save a PNG in this directory"},
    [COMMAND_SAVE_SETTINGS] = {"save-settings", "Save as start-up settings"},
    [COMMAND_RELOAD] = {"reload", "Read the trace again", "r", "Read the trace again"},
    [COMMAND_HELP] = {"help", "Keys and mouse", "? F1", "This help"},
    [COMMAND_DISMISS] = {"dismiss", NULL, "Escape", "Close, or clear the selection"},
    [COMMAND_EXIT] = {"exit", "Exit", "q", "Exit"},
    [COMMAND_COLOR_MENU] = {"color-menu", "Colour", NULL, "What the colours stand for"},
    [COMMAND_SORT_MENU] = {"sort-menu", "Sort", NULL, "The order of the lanes"},
    [COMMAND_MORE_MENU] = {"more-menu", "More", NULL, "Pictures, settings and help"},
};

const struct command_info GESTURES[] = {
    {.keys = "Drag", .help = "Zoom to a range"},
    {.keys = "Shift-drag", .help = "Measure a range"},
    {.keys = "Right-drag", .help = "Pan (the middle button too)"},
    {.keys = "Wheel", .help = "Zoom; over the names, scroll"},
    {.keys = "Shift-wheel", .help = "Scroll"},
    {.keys = "Click", .help = "Select a span, or fold a group"},
    {.keys = "Double-click", .help = "Fit a span"},
    {0},
};

enum command command_for_key(const char *key)
{
    for (enum command command = COMMAND_NONE; command < COMMAND_COUNT; command++) {
        const char *all = COMMANDS[command].keys;
        g_auto(GStrv) keys = g_strsplit(all ? all : "", " ", -1);

        if (g_strv_contains((const char *const *)keys, key))
            return command;
    }
    return COMMAND_NONE;
}

const enum command *command_menu(enum command command)
{
    static const enum command color[] = {
        COMMAND_COLOR_STATE,  COMMAND_COLOR_SITE, COMMAND_COLOR_CORE, COMMAND_COLOR_DATA,
        COMMAND_COLOR_DEVICE, COMMAND_PALETTE,    COMMAND_THEME,      COMMAND_NONE};
    static const enum command sort[] = {COMMAND_SORT_NUMBER, COMMAND_SORT_NAME,
                                        COMMAND_SORT_NAME_DOWN, COMMAND_SORT_WORK, COMMAND_NONE};
    static const enum command more[] = {
        COMMAND_FIT,      COMMAND_TALLER,   COMMAND_SHORTER,       COMMAND_FOLD, COMMAND_PATH,
        COMMAND_ALIGN,    COMMAND_COPY,     COMMAND_OPEN,          COMMAND_ADD,  COMMAND_RELOAD,
        COMMAND_SAVE_PNG, COMMAND_SAVE_SVG, COMMAND_SAVE_SETTINGS, COMMAND_HELP, COMMAND_NONE};

    switch (command) {
    case COMMAND_COLOR_MENU:
        return color;
    case COMMAND_SORT_MENU:
        return sort;
    case COMMAND_MORE_MENU:
        return more;
    default:
        return NULL;
    }
}
