/* A scene as a PNG or an SVG file. */
#include <png.h>

#include "paint/painter.h"
#include "paint/svg.h"
#include "trace/text.h"
#include "trace/whole_file.h"

static bool write_canvas(const void *context, FILE *out)
{
    const struct canvas *canvas = context;
    const struct rect all = canvas->clip;
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)all.width,
                       .height = (png_uint_32)all.height,
                       .format = PNG_FORMAT_RGB};
    g_autofree uint8_t *bytes = g_malloc_n((size_t)all.width * all.height, 3);
    uint8_t *next = bytes;

    for (int y = all.y; y < rect_bottom(all); y++) {
        for (int x = all.x; x < rect_right(all); x++) {
            uint32_t color = *canvas_pixel(canvas, x, y);

            *next++ = (uint8_t)(color >> 16);
            *next++ = (uint8_t)(color >> 8);
            *next++ = (uint8_t)color;
        }
    }
    return png_image_write_to_stdio(&image, out, 0, bytes, 0, NULL);
}

static bool save(const char *path, file_writer *write, const void *context, GError **error)
{
    const int failure = whole_file_write(path, write, context);
    g_autofree char *shown = text_printable(path);

    if (failure)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot write %s: %s", shown,
                    g_strerror(failure));
    return !failure;
}

static bool write_text(const void *text, FILE *out)
{
    return fputs(text, out) >= 0;
}

bool scene_save(const struct scene *scene, const struct fonts *fonts, enum picture_format format,
                const char *path, GError **error)
{
    const struct rect all = scene->layout.window;
    g_autoptr(GArray) hotspots = g_array_new(FALSE, FALSE, sizeof(struct hotspot));
    g_autofree uint32_t *pixels =
        format == PICTURE_PNG ? g_new(uint32_t, (size_t)all.width * all.height) : NULL;
    const struct canvas canvas = {pixels, all.width, all,
                                  .svg = pixels ? NULL : svg_new(all.width, all.height)};

    paint_scene(scene, fonts, &canvas, &(struct painted){hotspots});
    if (pixels)
        return save(path, write_canvas, &canvas, error);
    g_autofree char *text = svg_finish(canvas.svg);

    return save(path, write_text, text, error);
}
