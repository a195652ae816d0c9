/* The contents of the side panel or a tooltip: lines of a few types, not yet laid out. */
#pragma once

#include "index/pick.h"

enum entry_type {
    ENTRY_TITLE,
    ENTRY_SECTION,
    ENTRY_FIELD, /* a key and its value */
    ENTRY_TEXT,
    ENTRY_REMARK,
    ENTRY_SOURCE, /* a line number and its code */
    ENTRY_SHARE,  /* a key, a bar and a value */
};

/* What a click does. */
struct action {
    unsigned finding;        /* from 1 */
    struct whereabouts span; /* without a lane for none */
    const char *file;        /* to show in the pane, or NULL */
    unsigned line;
};

struct entry {
    enum entry_type type;
    char *key;
    char *text;
    double share;
    uint32_t color; /* of a title's swatch or a share's bar; 0 for none */
    bool marked;
    struct action action;
};

/* An array of struct entry, which owns the texts. */
GArray *sheet_new(void);
/* Makes the texts printable. The result is valid until the next entry is added. */
struct entry *sheet_add(GArray *sheet, enum entry_type type, const char *key, const char *format,
                        ...) G_GNUC_PRINTF(4, 5);
void sheet_add_duration(GArray *sheet, const char *key, int64_t ns);
void sheet_add_time(GArray *sheet, const char *key, int64_t ns);

/* A line per entry. */
char *sheet_text(const GArray *sheet);

static inline bool action_exists(const struct action *action)
{
    return action->finding > 0 || action->span.lane || action->file;
}
