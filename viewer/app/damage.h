/* Finds what a frame has changed, since a remote display should be sent no more than that. */
#pragma once

#include <glib.h>

#include "paint/canvas.h"

struct damage {
    uint32_t *shown; /* the last frame; NULL when the display has lost it */
    struct rect size;
};

/* Takes the canvas's clip as the new frame. Gives an array of struct rect, which do not overlap. */
GArray *damage_find(struct damage *damage, const struct canvas *frame);
void damage_forget(struct damage *damage);
