#include "paint/font.h"

#include <SDL_ttf.h>
#include <fontconfig/fontconfig.h>

#include "paint/svg.h"
#include "picture/ink.h"

enum { COMMON_GLYPHS = 256, ELLIPSIS = 0x2026 };

struct glyph {
    int advance;
    struct rect ink; /* from the pen, at the top of the line */
    uint8_t coverage[];
};

struct font {
    FcFontSet *candidates; /* best first; the later ones supply what it lacks */
    TTF_Font **faces;
    TTF_Font *first;
    int size_px;
    struct glyph *common[COMMON_GLYPHS];
    GHashTable *glyphs;
};

static TTF_Font *face_of(struct font *font, int candidate)
{
    const FcPattern *pattern = font->candidates->fonts[candidate];
    FcChar8 *path = NULL;
    int index = 0;

    if (font->faces[candidate] || FcPatternGetString(pattern, FC_FILE, 0, &path) != FcResultMatch)
        return font->faces[candidate];
    FcPatternGetInteger(pattern, FC_INDEX, 0, &index);
    font->faces[candidate] = TTF_OpenFontIndex((const char *)path, font->size_px, index);
    if (font->faces[candidate])
        TTF_SetFontHinting(font->faces[candidate], TTF_HINTING_LIGHT);
    return font->faces[candidate];
}

static TTF_Font *face_with(struct font *font, gunichar character)
{
    for (int i = 0; i < font->candidates->nfont; i++) {
        FcCharSet *characters = NULL;

        FcPatternGetCharSet(font->candidates->fonts[i], FC_CHARSET, 0, &characters);
        if (characters && FcCharSetHasChar(characters, character) && face_of(font, i))
            return font->faces[i];
    }
    return font->first;
}

struct font *font_open(const char *pattern, int size_px, GError **error)
{
    struct font *font = g_new0(struct font, 1);
    FcPattern *wanted = FcNameParse((const FcChar8 *)pattern);
    FcResult result = FcResultNoMatch;

    TTF_Init();
    FcPatternAddBool(wanted, FC_SCALABLE, FcTrue);
    FcConfigSubstitute(NULL, wanted, FcMatchPattern);
    FcDefaultSubstitute(wanted);
    font->candidates = FcFontSort(NULL, wanted, FcTrue, NULL, &result);
    FcPatternDestroy(wanted);
    if (!font->candidates)
        font->candidates = FcFontSetCreate();
    font->faces = g_new0(TTF_Font *, font->candidates->nfont);
    font->size_px = size_px;
    font->glyphs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    font->first = face_with(font, 'a');
    if (font->first)
        return font;
    g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                        "fontconfig finds no usable font: install one, such as fonts-dejavu-core");
    font_free(font);
    return NULL;
}

void font_free(struct font *font)
{
    if (!font)
        return;
    for (int i = 0; i < font->candidates->nfont; i++)
        if (font->faces[i])
            TTF_CloseFont(font->faces[i]);
    FcFontSetDestroy(font->candidates);
    g_hash_table_unref(font->glyphs);
    g_free(font->faces);
    g_free(font);
    TTF_Quit();
}

static uint8_t alpha_at(const SDL_Surface *surface, int x, int y)
{
    return ((const uint32_t *)surface->pixels)[y * (surface->pitch / 4) + x] >> 24;
}

static struct rect inked_part(const SDL_Surface *surface)
{
    int left = INT_MAX;
    int top = INT_MAX;
    int right = 0;
    int bottom = 0;

    for (int y = 0; surface && y < surface->h; y++) {
        for (int x = 0; x < surface->w; x++) {
            if (alpha_at(surface, x, y) == 0)
                continue;
            left = MIN(left, x);
            top = MIN(top, y);
            right = MAX(right, x + 1);
            bottom = y + 1;
        }
    }
    return right > 0 ? (struct rect){left, top, right - left, bottom - top} : (struct rect){0};
}

static struct glyph *render(struct font *font, gunichar character)
{
    TTF_Font *face = face_with(font, character);
    SDL_Surface *surface = TTF_RenderGlyph32_Blended(face, character, (SDL_Color){.a = 255});
    const struct rect ink = inked_part(surface);
    struct glyph *glyph = g_malloc0(sizeof *glyph + (size_t)ink.width * ink.height);
    int left = 0;

    TTF_GlyphMetrics32(face, character, &left, NULL, NULL, NULL, &glyph->advance);
    for (int y = 0; y < ink.height; y++)
        for (int x = 0; x < ink.width; x++)
            glyph->coverage[y * ink.width + x] = alpha_at(surface, ink.x + x, ink.y + y);
    glyph->ink = ink;
    glyph->ink.x += MIN(left, 0); /* the surface starts at the ink if that is before the pen */
    glyph->ink.y += TTF_FontAscent(font->first) - TTF_FontAscent(face);
    SDL_FreeSurface(surface);
    return glyph;
}

static const struct glyph *glyph_of(struct font *font, gunichar character)
{
    if (character < COMMON_GLYPHS && font->common[character])
        return font->common[character];
    struct glyph *glyph = g_hash_table_lookup(font->glyphs, GUINT_TO_POINTER(character));

    if (!glyph) {
        glyph = render(font, character);
        g_hash_table_insert(font->glyphs, GUINT_TO_POINTER(character), glyph);
    }
    if (character < COMMON_GLYPHS)
        font->common[character] = glyph;
    return glyph;
}

int font_height(const struct font *font)
{
    return TTF_FontHeight(font->first);
}

/* The end of as much as fits. */
static const char *fit(struct font *font, const char *text, int most, int *width)
{
    for (*width = 0; *text; text = g_utf8_next_char(text)) {
        int advance = glyph_of(font, g_utf8_get_char(text))->advance;

        if (advance > most - *width)
            break;
        *width += advance;
    }
    return text;
}

int font_width(struct font *font, const char *text)
{
    int width = 0;

    fit(font, text, INT_MAX, &width);
    return width;
}

size_t font_wrap(struct font *font, const char *text, int width)
{
    const char *end = fit(font, text, width, &width);

    if (*end == '\0')
        return (size_t)(end - text);
    for (const char *space = end; space > text; space--)
        if (*space == ' ')
            return (size_t)(space - text);
    return (size_t)((end > text ? end : g_utf8_next_char(text)) - text);
}

static int draw_glyph(const struct glyph *glyph, const struct canvas *canvas, int x, int y,
                      uint32_t color)
{
    const struct rect ink = {x + glyph->ink.x, y + glyph->ink.y, glyph->ink.width,
                             glyph->ink.height};
    const struct rect part = rect_intersection(ink, canvas->clip);

    for (int row = part.y; row < rect_bottom(part); row++) {
        const uint8_t *coverage = &glyph->coverage[(row - ink.y) * ink.width + part.x - ink.x];
        uint32_t *pixels = canvas_pixel(canvas, part.x, row);

        for (int i = 0; i < part.width; i++)
            pixels[i] = color_mix(pixels[i], color, coverage[i] + (coverage[i] >> 7));
    }
    return glyph->advance;
}

static void write_svg(const struct font *font, const struct canvas *canvas, struct rect line,
                      uint32_t color, const char *text)
{
    const char *name = TTF_FontFaceFamilyName(font->first);
    g_autofree char *family =
        g_strdup_printf("'%s', %s", name ? name : "",
                        TTF_FontFaceIsFixedWidth(font->first) ? "monospace" : "sans-serif");

    svg_text(canvas->svg, canvas->clip,
             &(struct svg_text){text, family, font->size_px,
                                TTF_GetFontStyle(font->first) & TTF_STYLE_BOLD, line.x,
                                line.y + TTF_FontAscent(font->first), line.width},
             color);
}

int font_draw(struct font *font, const struct canvas *canvas, struct rect box, enum align align,
              uint32_t color, const char *text)
{
    const struct glyph *ellipsis = NULL;
    int width = 0;
    const char *end = fit(font, text, box.width, &width);

    if (*end) {
        ellipsis = glyph_of(font, ELLIPSIS);
        end = fit(font, text, box.width - ellipsis->advance, &width);
        if (end == text)
            return 0;
        width += ellipsis->advance;
    }
    int x = box.x + (box.width - width) * (int)align / 2;
    const int y = box.y + (box.height - font_height(font)) / 2;

    color = theme_color(canvas->theme, color);
    if (canvas->svg) {
        g_autofree char *shown =
            g_strdup_printf("%.*s%s", (int)(end - text), text, ellipsis ? "\u2026" : "");

        write_svg(font, canvas, (struct rect){x, y, width}, color, shown);
        return width;
    }
    for (; text < end; text = g_utf8_next_char(text))
        x += draw_glyph(glyph_of(font, g_utf8_get_char(text)), canvas, x, y, color);
    if (ellipsis)
        draw_glyph(ellipsis, canvas, x, y, color);
    return width;
}
