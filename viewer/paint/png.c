#include <errno.h>
#include <png.h>

#include "paint/painter.h"
#include "trace/text.h"

static bool refuse(const char *path, const char *cause, GError **error)
{
    g_autofree char *shown = text_printable(path);

    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot write %s: %s", shown, cause);
    return false;
}

bool canvas_save_png(const struct canvas *canvas, const char *path, GError **error)
{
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
    FILE *file = fopen(path, "wbe");
    if (!file)
        return refuse(path, g_strerror(errno), error);
    bool written = png_image_write_to_stdio(&image, file, 0, bytes, 0, NULL);
    int cause = ferror(file) ? errno : 0;

    if (fclose(file) != 0)
        cause = errno;
    return (written && !cause) || refuse(path, cause ? g_strerror(cause) : image.message, error);
}
