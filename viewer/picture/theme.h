/* A colour is 0xRRGGBB, or one of these roles, which the theme fills. */
#pragma once

#include <stdint.h>

enum theme { THEME_DARK, THEME_LIGHT };

enum {
    COLOR_WINDOW = 1 << 24,
    COLOR_CHROME,
    COLOR_RAISED,
    COLOR_HOVERED,
    COLOR_RULE,
    COLOR_TEXT,
    COLOR_MUTED,
    COLOR_ACCENT,
    COLOR_CHOSEN,
    COLOR_NOTICE,
    COLOR_GRAVE,
    COLOR_PLOT,
    COLOR_LANE,
    COLOR_WAITING,
    COLOR_DIMMED,
};

enum { COLOR_DARK_TEXT = 0x15181e, COLOR_HATCH = 0x1c2028 };

/* Always 0xRRGGBB. */
uint32_t theme_color(enum theme theme, uint32_t color);
