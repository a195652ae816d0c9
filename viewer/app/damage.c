#include "app/damage.h"

#include <string.h>

enum { TILE_WIDTH = 32, TILE_HEIGHT = 8 };

/* Brings a band of the last frame up to date, and flags the tiles of it that differed. */
static void compare_band(const struct damage *damage, const struct canvas *frame, int top,
                         bool *differs)
{
    const int width = damage->size.width;

    for (int y = top; y < MIN(top + TILE_HEIGHT, damage->size.height); y++) {
        uint32_t *old = &damage->shown[(size_t)y * width];
        const uint32_t *new = canvas_pixel(frame, 0, y);

        if (memcmp(old, new, (size_t)width * sizeof *old) == 0)
            continue;
        for (int x = 0; x < width; x += TILE_WIDTH)
            if (!differs[x / TILE_WIDTH])
                differs[x / TILE_WIDTH] =
                    memcmp(old + x, new + x, (size_t)MIN(TILE_WIDTH, width - x) * sizeof *old) != 0;
        memcpy(old, new, (size_t)width * sizeof *old);
    }
}

/* Each rectangle costs a request, so one that continues another is joined to it. */
static void add_rect(GArray *rects, struct rect rect)
{
    for (guint i = rects->len; i-- > 0;) {
        struct rect *above = &g_array_index(rects, struct rect, i);

        if (above->x == rect.x && above->width == rect.width && rect_bottom(*above) == rect.y) {
            above->height += rect.height;
            return;
        }
    }
    g_array_append_val(rects, rect);
}

static void add_band(GArray *rects, struct rect all, int top, const bool *differs, int tiles)
{
    for (int from = 0, to = 1; from < tiles; from = to++) {
        if (!differs[from])
            continue;
        while (to < tiles && differs[to])
            to++;
        add_rect(rects,
                 rect_intersection(all, (struct rect){from * TILE_WIDTH, top,
                                                      (to - from) * TILE_WIDTH, TILE_HEIGHT}));
    }
}

GArray *damage_find(struct damage *damage, const struct canvas *frame)
{
    const struct rect all = frame->clip;
    const int tiles = (all.width + TILE_WIDTH - 1) / TILE_WIDTH;
    const bool is_new =
        !damage->shown || damage->size.width != all.width || damage->size.height != all.height;
    GArray *rects = g_array_new(FALSE, FALSE, sizeof(struct rect));
    g_autofree bool *differs = g_new(bool, tiles);

    if (is_new) {
        damage_forget(damage);
        *damage = (struct damage){g_new0(uint32_t, (size_t)all.width * all.height), all};
    }
    for (int top = 0; top < all.height; top += TILE_HEIGHT) {
        memset(differs, is_new, (size_t)tiles);
        compare_band(damage, frame, top, differs);
        add_band(rects, all, top, differs, tiles);
    }
    return rects;
}

void damage_forget(struct damage *damage)
{
    g_clear_pointer(&damage->shown, g_free);
}
