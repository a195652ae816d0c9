/* Paints a scene, for the window and for files alike. */
#pragma once

#include "paint/font.h"
#include "view/scene.h"
#include "view/sheet.h"

struct fonts {
    struct font *text;
    struct font *bold;
    struct font *small;
    struct font *code;
};

bool fonts_open(struct fonts *fonts, double scale, GError **error);
void fonts_close(struct fonts *fonts);

struct hotspot {
    struct rect rect;
    struct action action;
};

struct pane_spot {
    struct rect rect;
    struct pane_target target;
    char name[48]; /* the start of its text */
};

/* What only painting finds out, because it depends on the font. */
struct painted {
    GArray *hotspots; /* struct hotspot */
    int panel_height_px;
    GArray *pane_spots; /* struct pane_spot; NULL if nobody will click */
};

void paint_scene(const struct scene *scene, const struct fonts *fonts, const struct canvas *canvas,
                 struct painted *painted);

/* What the panel's sheet takes without scrolling. */
int panel_height_px(const struct scene *scene, const struct fonts *fonts);
/* Scrolls no further than it must to show the sheet's marked entries. */
void panel_scroll_to_marked(struct scene *scene, const struct fonts *fonts);

enum picture_format { PICTURE_NONE, PICTURE_PNG, PICTURE_SVG };

/* The scene's images must be exact. */
bool scene_save(const struct scene *scene, const struct fonts *fonts, enum picture_format format,
                const char *path, GError **error);
