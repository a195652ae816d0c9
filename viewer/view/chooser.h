/* The path of a trace to open as it is being typed, and the files that it may lead to. */
#pragma once

#include <glib.h>

#include "view/layout.h"

struct chooser {
    GString *path;
    GPtrArray *names; /* directories, which end with a slash, and traces; newest first */
    int marked;       /* -1 for the path as it is typed */
    bool adds;        /* to the traces that are open */
};

/* Starts in the directory of `beside`, which may be NULL. */
struct chooser *chooser_new(const char *beside, bool adds);
void chooser_free(struct chooser *chooser);

/* After any change of the path. */
void chooser_list(struct chooser *chooser);
void chooser_mark(struct chooser *chooser, int index);
/* Puts the marked name in the path, or else as much as all names share. */
void chooser_complete(struct chooser *chooser);
/* With `~` expanded. For g_free. */
char *chooser_path(const struct chooser *chooser);

/* Its card has a line for the path, one for each name in sight, and one for the keys. */
struct chooser_layout {
    struct rect card;
    struct rect first_line;
    int first_name;
    int names;
};

struct chooser_layout chooser_layout(const struct chooser *chooser, const struct layout *layout);

static inline struct rect chooser_line(const struct chooser_layout *layout, int line)
{
    struct rect rect = layout->first_line;

    rect.y += line * rect.height;
    return rect;
}
