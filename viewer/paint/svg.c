#include "paint/svg.h"

#include <glib.h>

struct svg {
    GString *text;
    struct rect clip;
    bool is_clipping;
    bool is_filling; /* a path of rectangles is open, which more of its colour may join */
    uint32_t fill;
};

struct svg *svg_new(int width, int height)
{
    struct svg *svg = g_new0(struct svg, 1);

    svg->text = g_string_new(NULL);
    g_string_printf(svg->text,
                    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                    "viewBox=\"0 0 %d %d\" xml:space=\"preserve\">\n",
                    width, height, width, height);
    return svg;
}

static void end_fill(struct svg *svg)
{
    if (svg->is_filling)
        g_string_append(svg->text, "\"/>\n");
    svg->is_filling = false;
}

static void end_clip(struct svg *svg)
{
    end_fill(svg);
    if (svg->is_clipping)
        g_string_append(svg->text, "</svg>\n");
    svg->is_clipping = false;
}

char *svg_finish(struct svg *svg)
{
    end_clip(svg);
    char *text = g_string_free(g_string_append(svg->text, "</svg>\n"), FALSE);

    g_free(svg);
    return text;
}

/* False if nothing can show. An inner document clips what is in it. */
static bool clip_to(struct svg *svg, struct rect clip)
{
    if (clip.width <= 0 || clip.height <= 0)
        return false;
    if (svg->is_clipping && memcmp(&clip, &svg->clip, sizeof clip) == 0)
        return true;
    end_clip(svg);
    g_string_append_printf(
        svg->text, "<svg x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" viewBox=\"%d %d %d %d\">\n",
        clip.x, clip.y, clip.width, clip.height, clip.x, clip.y, clip.width, clip.height);
    svg->clip = clip;
    svg->is_clipping = true;
    return true;
}

void svg_fill(struct svg *svg, struct rect rect, uint32_t color, unsigned opacity)
{
    if (rect.width <= 0 || rect.height <= 0)
        return;
    if (!svg->is_filling || svg->fill != color || opacity < OPAQUE) {
        end_clip(svg);
        g_string_append_printf(svg->text, "<path shape-rendering=\"crispEdges\" fill=\"#%06x\" ",
                               color);
        if (opacity < OPAQUE)
            g_string_append_printf(svg->text, "opacity=\"%.2f\" ", (double)opacity / OPAQUE);
        g_string_append(svg->text, "d=\"");
    }
    g_string_append_printf(svg->text, "M%d %dh%dv%dh-%dz", rect.x, rect.y, rect.width, rect.height,
                           rect.width);
    svg->is_filling = true;
    svg->fill = color;
    if (opacity < OPAQUE)
        end_fill(svg);
}

void svg_rounded(struct svg *svg, struct rect clip, struct rect rect, int radius, uint32_t color)
{
    if (rect_intersection(clip, rect).width > 0 && clip_to(svg, clip))
        g_string_append_printf(
            svg->text,
            "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"%d\" fill=\"#%06x\"/>\n",
            rect.x, rect.y, rect.width, rect.height, radius, color);
}

void svg_line(struct svg *svg, struct rect clip, struct point from, struct point to,
              double thickness, uint32_t color)
{
    if (clip_to(svg, clip))
        g_string_append_printf(
            svg->text,
            "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"#%06x\" stroke-width=\"%.1f\"/>\n", from.x,
            from.y, to.x, to.y, color, thickness);
}

void svg_triangle(struct svg *svg, struct rect clip, const struct point corners[3], uint32_t color)
{
    if (clip_to(svg, clip))
        g_string_append_printf(svg->text,
                               "<path d=\"M%.1f %.1fL%.1f %.1fL%.1f %.1fz\" fill=\"#%06x\"/>\n",
                               corners[0].x, corners[0].y, corners[1].x, corners[1].y, corners[2].x,
                               corners[2].y, color);
}

struct patch {
    struct rect rect;
    uint32_t color;
};

static int by_color(const void *a, const void *b)
{
    return (int)((const struct patch *)a)->color - (int)((const struct patch *)b)->color;
}

/* Each column's runs of one colour, widened over the columns that have the same run. */
static GArray *find_patches(struct rect rect, const uint32_t *pixels, int stride)
{
    GArray *patches = g_array_new(FALSE, FALSE, sizeof(struct patch));
    g_autofree guint *latest = g_new0(guint, rect.height); /* by top row; from 1 */

    for (int x = 0; x < rect.width; x++) {
        for (int top = 0, end = 0; top < rect.height; top = end) {
            const uint32_t color = pixels[(size_t)top * stride + x];
            struct patch *left =
                latest[top] ? &g_array_index(patches, struct patch, latest[top] - 1) : NULL;

            while (end < rect.height && pixels[(size_t)end * stride + x] == color)
                end++;
            const struct patch patch = {{rect.x + x, rect.y + top, 1, end - top}, color};

            if (left && left->color == color && left->rect.height == patch.rect.height &&
                rect_right(left->rect) == patch.rect.x)
                left->rect.width++;
            else
                latest[top] = g_array_append_val(patches, patch)->len;
        }
    }
    return patches;
}

void svg_pixels(struct svg *svg, struct rect rect, const uint32_t *pixels, int stride)
{
    g_autoptr(GArray) patches = find_patches(rect, pixels, stride);

    g_array_sort(patches, by_color);
    for (guint i = 0; i < patches->len; i++) {
        const struct patch *patch = &g_array_index(patches, struct patch, i);

        svg_fill(svg, patch->rect, patch->color, OPAQUE);
    }
}

/* XML has no way to write U+FFFE and U+FFFF. */
static char *escaped(const char *text)
{
    g_autoptr(GString) allowed = g_string_new(NULL);

    for (; *text; text = g_utf8_next_char(text))
        g_string_append_unichar(
            allowed, (g_utf8_get_char(text) | 1) == 0xffff ? 0xfffd : g_utf8_get_char(text));
    return g_markup_escape_text(allowed->str, -1);
}

void svg_text(struct svg *svg, struct rect clip, const struct svg_text *text, uint32_t color)
{
    g_autofree char *words = escaped(text->text);
    g_autofree char *family = escaped(text->family);

    if (*words && clip_to(svg, clip))
        g_string_append_printf(svg->text,
                               "<text x=\"%d\" y=\"%d\" textLength=\"%d\" font-family=\"%s\" "
                               "font-size=\"%d\"%s fill=\"#%06x\">%s</text>\n",
                               text->x, text->baseline, text->width, family, text->size_px,
                               text->is_bold ? " font-weight=\"bold\"" : "", color, words);
}
