/* Text in the system's fonts. Each glyph is rendered once and then only blended. */
#pragma once

#include <glib.h>

#include "paint/canvas.h"

struct font;

/* `pattern` is for fontconfig, such as "sans:bold". */
struct font *font_open(const char *pattern, int size_px, GError **error);
void font_free(struct font *font);

int font_height(const struct font *font);
/* Texts must be valid UTF-8. */
int font_width(struct font *font, const char *text);
/* How many bytes go on a line: up to a space if there is one, and at least one character. */
size_t font_wrap(struct font *font, const char *text, int width);

enum align { ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT };

/* Centred in the box's height, and cut short with an ellipsis to its width. Returns its width. */
int font_draw(struct font *font, const struct canvas *canvas, struct rect box, enum align align,
              uint32_t color, const char *text);
