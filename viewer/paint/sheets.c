/* Lays out and paints sheets: in the side panel, and as the tooltip. */
#include "paint/parts.h"

enum {
    LINE_PX = 18,
    KEY_PX = 92,
    SHARE_KEY_PX = 132,
    MOST_LINES = 12,
    MOST_TOOLTIP_PX = 420,
    PANEL_PADDING_PX = 14
};

struct flow {
    const struct painter *painter;
    struct canvas canvas; /* clipped to nothing when only measuring */
    int x;
    int width;
    int key_px;
    int y;              /* advances */
    struct rect marked; /* result: around the marked entries */
};

static struct rect line_box(const struct flow *flow, int indent)
{
    return (struct rect){flow->x + indent, flow->y, flow->width - indent,
                         px(flow->painter, LINE_PX)};
}

static void paint_wrapped(struct flow *flow, struct font *font, int indent, uint32_t color,
                          const char *text)
{
    int lines = 0;

    do {
        const struct rect box = line_box(flow, indent);
        const size_t length =
            ++lines < MOST_LINES ? font_wrap(font, text, box.width) : strlen(text);
        g_autofree char *line = g_strndup(text, length);

        font_draw(font, &flow->canvas, box, ALIGN_LEFT, color, line);
        flow->y += box.height;
        text += length + (text[length] == ' ');
    } while (*text);
}

static void paint_title(struct flow *flow, const struct entry *entry)
{
    const int size = px(flow->painter, 10);
    const struct rect box = line_box(flow, 0);

    if (entry->color)
        paint_patch(flow->painter, &flow->canvas,
                    (struct rect){box.x, box.y + (box.height - size) / 2, size, size},
                    entry->color);
    paint_wrapped(flow, flow->painter->fonts->bold, entry->color ? size * 8 / 5 : 0, COLOR_TEXT,
                  entry->text);
    flow->y += px(flow->painter, 2);
}

static void paint_section(struct flow *flow, const struct entry *entry)
{
    paint_wrapped(flow, flow->painter->fonts->bold, 0, COLOR_MUTED, entry->text);
    canvas_fill(&flow->canvas, (struct rect){flow->x, flow->y + 1, flow->width, 1}, COLOR_RULE);
    flow->y += px(flow->painter, 6);
}

static void paint_field(struct flow *flow, const struct entry *entry)
{
    struct font *font = flow->painter->fonts->text;
    struct rect key = line_box(flow, 0);

    font_draw(font, &flow->canvas, key, ALIGN_LEFT, COLOR_MUTED, entry->key);
    if (font_width(font, entry->key) > flow->key_px - px(flow->painter, 4))
        flow->y += key.height;
    paint_wrapped(flow, font, flow->key_px,
                  action_exists(&entry->action) ? COLOR_ACCENT : COLOR_TEXT, entry->text);
}

static void paint_source(struct flow *flow, const struct entry *entry)
{
    struct font *font = flow->painter->fonts->code;
    struct rect number = line_box(flow, 0);
    const int indent = px(flow->painter, 40);

    number.width = indent - px(flow->painter, 8);
    font_draw(font, &flow->canvas, number, ALIGN_RIGHT, COLOR_MUTED, entry->key);
    paint_wrapped(flow, font, indent, COLOR_TEXT, entry->text);
}

static void paint_share(struct flow *flow, const struct entry *entry)
{
    const struct painter *painter = flow->painter;
    struct rect bar = rect_inset(line_box(flow, px(painter, SHARE_KEY_PX)), 0, px(painter, 4));

    font_draw(painter->fonts->text, &flow->canvas, line_box(flow, 0), ALIGN_LEFT, COLOR_MUTED,
              entry->key);
    font_draw(painter->fonts->text, &flow->canvas, line_box(flow, 0), ALIGN_RIGHT,
              entry->color ? COLOR_TEXT : COLOR_MUTED, entry->text);
    bar.width = (int)lround((bar.width - px(painter, 52)) * entry->share);
    paint_patch(painter, &flow->canvas, bar, entry->color);
    flow->y += px(painter, LINE_PX);
}

static void paint_entry(struct flow *flow, const struct entry *entry)
{
    switch (entry->type) {
    case ENTRY_TITLE:
        paint_title(flow, entry);
        break;
    case ENTRY_SECTION:
        paint_section(flow, entry);
        break;
    case ENTRY_FIELD:
        paint_field(flow, entry);
        break;
    case ENTRY_TEXT:
    case ENTRY_REMARK:
        paint_wrapped(flow, flow->painter->fonts->text, 0,
                      entry->type == ENTRY_TEXT ? COLOR_TEXT : COLOR_MUTED, entry->text);
        break;
    case ENTRY_SOURCE:
        paint_source(flow, entry);
        break;
    case ENTRY_SHARE:
        paint_share(flow, entry);
        break;
    }
}

static int entry_height(struct flow flow, const struct entry *entry)
{
    flow.canvas.clip = (struct rect){0};
    flow.y = 0;
    paint_entry(&flow, entry);
    return flow.y;
}

static void paint_sheet(struct flow *flow, const GArray *sheet)
{
    const struct painter *painter = flow->painter;

    for (guint i = 0; i < sheet->len; i++) {
        const struct entry *entry = &g_array_index(sheet, struct entry, i);

        if (i > 0 && (entry->type == ENTRY_TITLE || entry->type == ENTRY_SECTION) &&
            entry[-1].type != ENTRY_SECTION)
            flow->y += px(painter, 12);
        struct hotspot spot = {{flow->x, flow->y, flow->width}, entry->action};

        if (entry->marked) {
            spot.rect.height = entry_height(*flow, entry);
            canvas_fill(&flow->canvas, rect_inset(spot.rect, -px(painter, 6), 0), COLOR_RAISED);
        }
        paint_entry(flow, entry);
        spot.rect.height = flow->y - spot.rect.y;
        if (entry->marked && flow->marked.height == 0)
            flow->marked = spot.rect;
        else if (entry->marked)
            flow->marked.height = flow->y - flow->marked.y;
        spot.rect = rect_intersection(spot.rect, flow->canvas.clip);
        if (action_exists(&spot.action) && spot.rect.height > 0)
            g_array_append_val(painter->painted->hotspots, spot);
    }
}

/* Returns the sheet's height, with its padding. */
static int paint_panel_sheet(const struct painter *painter, struct canvas canvas,
                             struct rect *marked)
{
    const struct rect rect = painter->layout->panel;
    const int padding = px(painter, PANEL_PADDING_PX);
    const int top = rect.y + padding - painter->scene->panel_scroll_px;
    struct flow flow = {
        painter, canvas, rect.x + padding, rect.width - 2 * padding, px(painter, KEY_PX), top};

    paint_sheet(&flow, painter->scene->sheet);
    *marked = flow.marked;
    return flow.y - top + 2 * padding;
}

int panel_height_px(const struct scene *scene, const struct fonts *fonts)
{
    uint32_t pixel = 0;

    return paint_panel_sheet(&(struct painter){scene, &scene->layout, fonts},
                             (struct canvas){&pixel}, &(struct rect){0});
}

void panel_scroll_to_marked(struct scene *scene, const struct fonts *fonts)
{
    const struct painter painter = {scene, &scene->layout, fonts};
    const struct rect sight = rect_inset(scene->layout.panel, 0, px(&painter, PANEL_PADDING_PX));
    struct rect marked;
    uint32_t pixel = 0;

    paint_panel_sheet(&painter, (struct canvas){&pixel}, &marked);
    /* Of one too tall, the top. */
    if (marked.height > 0)
        scene->panel_scroll_px +=
            MIN(MAX(rect_bottom(marked) - rect_bottom(sight), 0), marked.y - sight.y);
}

void paint_panel(const struct painter *painter)
{
    const struct scene *scene = painter->scene;
    const struct rect rect = painter->layout->panel;
    const struct canvas canvas = canvas_within(painter->canvas, rect);

    if (rect.height == 0 || !scene->sheet)
        return;
    canvas_fill(&canvas, rect, COLOR_CHROME);
    canvas_outline(&canvas, rect, px(painter, 1), COLOR_RULE);

    const int height = painter->painted->panel_height_px =
        paint_panel_sheet(painter, canvas, &(struct rect){0});
    if (height > rect.height)
        canvas_rounded(
            &canvas,
            (struct rect){rect_right(rect) - px(painter, 7),
                          rect.y + (int)((double)scene->panel_scroll_px * rect.height / height),
                          px(painter, 4), (int)((double)rect.height * rect.height / height)},
            px(painter, 2), COLOR_HOVERED);
}

static int natural_width(const struct painter *painter, const GArray *sheet, int key_px)
{
    int width = 0;

    for (guint i = 0; i < sheet->len; i++) {
        const struct entry *entry = &g_array_index(sheet, struct entry, i);
        bool is_title = entry->type == ENTRY_TITLE;
        int indent = entry->key ? key_px : entry->color ? px(painter, 17) : 0;

        width =
            MAX(width, indent + font_width(is_title ? painter->fonts->bold : painter->fonts->text,
                                           entry->text));
    }
    return MIN(width, MIN(px(painter, MOST_TOOLTIP_PX), painter->layout->window.width * 3 / 4));
}

void paint_tooltip(const struct painter *painter)
{
    const struct scene *scene = painter->scene;
    const struct rect window = painter->layout->window;
    const int padding = px(painter, 9);
    const int offset = px(painter, 16);
    struct flow flow = {painter, *painter->canvas, .key_px = px(painter, KEY_PX - 16)};

    if (!scene->tooltip)
        return;
    flow.width = natural_width(painter, scene->tooltip, flow.key_px);
    flow.canvas.clip = (struct rect){0};
    paint_sheet(&flow, scene->tooltip);

    struct rect card = {scene->pointer_x + offset, scene->pointer_y + offset,
                        flow.width + 2 * padding, flow.y + 2 * padding - px(painter, 4)};
    if (rect_right(card) > window.width)
        card.x = MAX(scene->pointer_x - offset - card.width, 0);
    if (rect_bottom(card) > window.height)
        card.y = MAX(scene->pointer_y - offset - card.height, 0);
    paint_card(painter, card);
    flow.canvas = *painter->canvas;
    flow.x = card.x + padding;
    flow.y = card.y + padding - px(painter, 2);
    paint_sheet(&flow, scene->tooltip);
}
