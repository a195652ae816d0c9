/* The colours of a timeline. In a column, inks are stacked from the top: the delays, then in this
 * order. */
#pragma once

#include "index/situation.h"
#include "picture/theme.h"

/* States are inks too, under their own numbers. Serial work has one that looks blank. */
enum ink {
    INK_BLANK = STATE_IDLE,
    FIRST_VISIBLE_INK = STATE_FORK,
    INK_HUE = STATE_COUNT,
    INK_PLAIN = INK_HUE + HUES, /* work without a site, core or data id to go by */
    INK_WAITING,                /* any wait, unless colour goes by state */
    INK_DIMMED,
    INK_KERNEL, /* these two take the place of work */
    INK_BLOCKED,
    FILL_INKS,
    INK_LOOP = FILL_INKS, /* from here on, in the order of `enum line` */
    INK_CHUNK,
    INK_SECTION,
    INK_SINGLE,
    INK_MARK,
    INK_COUNT,
};

_Static_assert(STATE_COUNT <= 32 && INK_COUNT <= 64, "sets of states and of inks are masks");

enum palette { PALETTE_CLASSIC, PALETTE_COLOR_BLIND };

#define COLOR_PATH 0x4dffb8
#define COLOR_OUTLIER 0xff7a1a
#define COLOR_UNFINISHED 0xff5c8a

/* May be a role of the theme. */
uint32_t ink_color(enum palette palette, unsigned ink);
/* For states and event lines. */
const char *ink_name(unsigned ink);

/* `amount` of 256 parts are `over`. */
static inline uint32_t color_mix(uint32_t under, uint32_t over, unsigned amount)
{
    uint32_t red_blue = (under & 0xff00ff) * (256 - amount) + (over & 0xff00ff) * amount;
    uint32_t green = (under & 0xff00) * (256 - amount) + (over & 0xff00) * amount;

    return ((red_blue & 0xff00ff00) | (green & 0xff0000)) >> 8;
}

static inline bool color_is_light(uint32_t color)
{
    return 3 * (color >> 16) + 6 * (color >> 8 & 0xff) + (color & 0xff) > 1350;
}
