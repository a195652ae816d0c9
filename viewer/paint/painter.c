#include "paint/parts.h"

enum { TEXT_PX = 12, SMALL_TEXT_PX = 11 };

bool fonts_open(struct fonts *fonts, double scale, GError **error)
{
    const struct {
        struct font **font;
        const char *pattern;
        int size_px;
    } wanted[] = {
        {&fonts->text, "sans", TEXT_PX},
        {&fonts->bold, "sans:bold", TEXT_PX},
        {&fonts->small, "sans", SMALL_TEXT_PX},
        {&fonts->code, "monospace", SMALL_TEXT_PX},
    };

    *fonts = (struct fonts){0};
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
        *wanted[i].font =
            font_open(wanted[i].pattern, (int)lround(wanted[i].size_px * scale), error);
        if (!*wanted[i].font)
            return false;
    }
    return true;
}

void fonts_close(struct fonts *fonts)
{
    font_free(fonts->text);
    font_free(fonts->bold);
    font_free(fonts->small);
    font_free(fonts->code);
    *fonts = (struct fonts){0};
}

static void paint_placeholder(const struct painter *painter)
{
    const struct scene *scene = painter->scene;
    const char *text = NULL;

    if (!scene->document)
        text =
            scene->busy_with ? scene->busy_with : "Drop a trace on this window, or press Ctrl-O.";
    else if (scene->rows->len == 0 && scene->totals)
        text = "This trace has no parallel regions, tasks or named regions.";
    if (text)
        font_draw(painter->fonts->text, painter->canvas, painter->layout->lanes, ALIGN_CENTER,
                  COLOR_MUTED, text);
}

void paint_scene(const struct scene *scene, const struct fonts *fonts, const struct canvas *canvas,
                 struct painted *painted)
{
    struct canvas themed = *canvas;
    const struct painter painter = {scene, &scene->layout, fonts, &themed, painted};

    themed.theme = scene->preferences.theme;
    g_array_set_size(painted->hotspots, 0);
    if (painted->pane_spots)
        g_array_set_size(painted->pane_spots, 0);
    canvas_fill(&themed, scene->layout.window, COLOR_WINDOW);
    if (scene->document) {
        paint_charts(&painter);
        paint_ruler(&painter);
        paint_rows(&painter);
        paint_overlays(&painter);
        paint_notices(&painter);
        paint_legend(&painter);
        paint_pane(&painter);
        paint_panel(&painter);
    }
    paint_placeholder(&painter);
    paint_toolbar(&painter);
    paint_status(&painter);
    paint_menu(&painter);
    paint_chooser(&painter);
    paint_tooltip(&painter);
    paint_help(&painter);
}
