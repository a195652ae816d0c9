/* The choices that can be kept from one start to the next. */
#pragma once

#include "picture/color_rule.h"
#include "view/layout.h"

enum arrangement { VIEW_THREADS, VIEW_SITES };
enum sort { SORT_NUMBER, SORT_NAME, SORT_NAME_DOWN, SORT_WORK };

enum { LEAST_WIDTH_PX = 320, LEAST_HEIGHT_PX = 200, MOST_SIZE_PX = 16384 };

struct preferences {
    int width_px;
    int height_px;
    enum arrangement arrangement;
    enum coloring coloring;
    enum palette palette;
    enum sort sort;
    enum theme theme;
    enum pane_tab pane;
};

struct preferences preferences_default(void);

/* Sets one by its key in the file. The error lists what is expected. */
bool preferences_set(struct preferences *preferences, const char *key, const char *text,
                     GError **error);

/* tlogview.ini in the XDG configuration directory. */
char *preferences_path(void);
/*
 * A missing file gives the defaults; so does a damaged one, with an error. An unknown key is an
 * error too, but the others apply.
 */
bool preferences_load(struct preferences *preferences, const char *path, GError **error);
bool preferences_save(const struct preferences *preferences, const char *path, GError **error);
