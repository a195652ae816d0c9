#include "picture/theme.h"

#define ROLE(name) [COLOR_##name - COLOR_WINDOW]

/* A light lane is grey, because a parallel region is white in any theme. */
static const uint32_t ROLES[][2] = {
    ROLE(WINDOW) = {0x13161b, 0xffffff}, ROLE(CHROME) = {0x1f232c, 0xf3f4f6},
    ROLE(RAISED) = {0x2e3440, 0xe2e5ea}, ROLE(HOVERED) = {0x3c4454, 0xc9ced6},
    ROLE(RULE) = {0x343b48, 0xd3d7de},   ROLE(TEXT) = {0xe3e6ec, 0x1a1d23},
    ROLE(MUTED) = {0x959eae, 0x59616e},  ROLE(ACCENT) = {0x5b9dff, 0x1a62d0},
    ROLE(CHOSEN) = {0x2f5a9e, 0xb9d3fb}, ROLE(NOTICE) = {0x4a3d14, 0xfbeab0},
    ROLE(GRAVE) = {0x55222a, 0xf9c9cd},  ROLE(PLOT) = {0x1c2028, 0xeef0f3},
    ROLE(LANE) = {0x1c2028, 0xb4bac4},   ROLE(WAITING) = {0x474e5c, 0x626a78},
    ROLE(DIMMED) = {0x313743, 0xc9ced6},
};

uint32_t theme_color(enum theme theme, uint32_t color)
{
    return color < COLOR_WINDOW ? color : ROLES[color - COLOR_WINDOW][theme];
}
