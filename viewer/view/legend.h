/* What the colours on screen stand for. */
#pragma once

#include "picture/color_rule.h"
#include "view/document.h"

enum swatch {
    SWATCH_FILL,
    SWATCH_LINE,
    SWATCH_HATCH,
    SWATCH_FAINT_HATCH,
    SWATCH_OUTLIER,
    SWATCH_NONE
};

struct legend_entry {
    enum swatch swatch;
    uint32_t color;
    char *text;
};

/* An array of struct legend_entry, which owns the texts. */
GArray *legend_new(const struct document *document, const struct color_rule *rule);
void legend_add_path(GArray *legend);
