/* Everything that a button, a menu or a key can do, described once. */
#pragma once

#include <stdbool.h>

/* Runs of choices are in the order of their enums in view/preferences.h and picture/color_rule.h.
 */
enum command {
    COMMAND_NONE,
    COMMAND_ZOOM_UP,
    COMMAND_ZOOM_DOWN,
    COMMAND_UNDO,
    COMMAND_WHOLE,
    COMMAND_FIT,
    COMMAND_KEPT,
    COMMAND_ZOOM_IN,
    COMMAND_ZOOM_OUT,
    COMMAND_PAN_LEFT,
    COMMAND_PAN_RIGHT,
    COMMAND_SCROLL_UP,
    COMMAND_SCROLL_DOWN,
    COMMAND_PAGE_UP,
    COMMAND_PAGE_DOWN,
    COMMAND_TALLER,
    COMMAND_SHORTER,
    COMMAND_FOLD,
    COMMAND_PATH,
    COMMAND_ALIGN,
    COMMAND_VIEW_THREADS,
    COMMAND_VIEW_SITES,
    COMMAND_COLOR_STATE,
    COMMAND_COLOR_SITE,
    COMMAND_COLOR_CORE,
    COMMAND_COLOR_DATA,
    COMMAND_COLOR_DEVICE,
    COMMAND_PALETTE,
    COMMAND_THEME,
    COMMAND_SORT_NUMBER,
    COMMAND_SORT_NAME,
    COMMAND_SORT_NAME_DOWN,
    COMMAND_SORT_WORK,
    COMMAND_HIGHLIGHT,
    COMMAND_ONLY,
    COMMAND_SEARCH,
    COMMAND_NEXT,
    COMMAND_PREVIOUS,
    COMMAND_DETAILS,
    COMMAND_FINDINGS,
    COMMAND_PANE_SITES,
    COMMAND_PANE_HOT,
    COMMAND_PANE_FLAME,
    COMMAND_PANE_SOURCE,
    COMMAND_PANE_DIFF,
    COMMAND_PANE_RUNS,
    COMMAND_LONGEST,
    COMMAND_LEGEND,
    COMMAND_COPY,
    COMMAND_OPEN,
    COMMAND_ADD,
    COMMAND_SAVE_PNG,
    COMMAND_SAVE_SVG,
    COMMAND_SAVE_SETTINGS,
    COMMAND_RELOAD,
    COMMAND_HELP,
    COMMAND_DISMISS,
    COMMAND_EXIT,
    COMMAND_COLOR_MENU,
    COMMAND_SORT_MENU,
    COMMAND_MORE_MENU,
    COMMAND_COUNT,
};

struct command_info {
    const char *name;  /* in the debug log */
    const char *label; /* on its button or in its menu */
    const char *keys;  /* separated by spaces: typed characters, or SDL's names of other keys */
    const char *help;
};

extern const struct command_info COMMANDS[COMMAND_COUNT];

enum command command_for_key(const char *key);
/* Ends with COMMAND_NONE. NULL for a command that opens no menu. */
const enum command *command_menu(enum command command);

/* What the mouse does; ends with an entry without keys. */
extern const struct command_info GESTURES[];
