#include <png.h>

#include "paint/painter.h"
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

bool canvas_save_png(const struct canvas *canvas, const char *path, GError **error)
{
    const int failure = whole_file_write(path, write_canvas, canvas);
    g_autofree char *shown = text_printable(path);

    if (failure)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot write %s: %s", shown,
                    g_strerror(failure));
    return !failure;
}
