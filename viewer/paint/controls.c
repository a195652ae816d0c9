/* The toolbar, its menus, and the help. */
#include "paint/parts.h"
#include "trace/text.h"

enum { HELP_ROW_PX = 20, HELP_KEYS_PX = 104, HELP_COLUMN_PX = 350, DIMMING_OPACITY = 170 };

static char *button_text(const struct scene *scene, enum command command)
{
    const char *label = COMMANDS[command].label;

    if (command == COMMAND_COLOR_MENU)
        return g_strdup_printf("%s: %s", label,
                               COMMANDS[COMMAND_COLOR_STATE + scene->preferences.coloring].label);
    if (command == COMMAND_SORT_MENU)
        return g_strdup_printf("%s: %s", label,
                               COMMANDS[COMMAND_SORT_NUMBER + scene->preferences.sort].label);
    return g_strdup(label);
}

void paint_button(const struct painter *painter, enum command command)
{
    const struct scene *scene = painter->scene;
    struct rect rect = painter->layout->controls[command];
    g_autofree char *text = button_text(scene, command);
    uint32_t ground = scene->hovered == command ? COLOR_HOVERED : COLOR_RAISED;

    canvas_rounded(painter->canvas, rect, px(painter, 4),
                   scene_command_is_on(scene, command) ? COLOR_CHOSEN : ground);
    if (command_menu(command)) {
        rect.width -= px(painter, 14);
        paint_chevron(painter, painter->canvas, rect_right(rect) + px(painter, 3),
                      rect.y + rect.height / 2 + px(painter, 1), true);
    }
    font_draw(painter->fonts->text, painter->canvas, rect, ALIGN_CENTER, COLOR_TEXT, text);
}

static void paint_title(const struct painter *painter)
{
    const struct document *document = painter->scene->document;
    const struct run *run = trace_newest_run(document->trace);
    const unsigned threads = document->threads[document->trace->runs->len - 1];
    struct rect rest = rect_inset(painter->layout->toolbar, px(painter, 10), 0);
    g_autofree char *duration = text_duration(run->duration_ns);
    g_autofree char *about =
        g_strdup_printf("%u thread%s  \u00b7  %s", threads, threads == 1 ? "" : "s", duration);
    int used = font_draw(painter->fonts->bold, painter->canvas, rest, ALIGN_LEFT, COLOR_TEXT,
                         document->title) +
               px(painter, 16);

    rest.x += used;
    rest.width -= used;
    if (document->trace->runs->len == 1)
        font_draw(painter->fonts->text, painter->canvas, rest, ALIGN_LEFT, COLOR_MUTED, about);
}

void paint_toolbar(const struct painter *painter)
{
    const struct layout *layout = painter->layout;

    canvas_fill(painter->canvas, layout->toolbar, COLOR_CHROME);
    if (!painter->scene->interactive && painter->scene->document && layout->toolbar.height > 0)
        paint_title(painter);
    for (enum command command = COMMAND_NONE; command < COMMAND_COUNT; command++)
        if (layout->controls[command].height > 0 &&
            rect_bottom(layout->controls[command]) <= layout->toolbar.height)
            paint_button(painter, command);
}

void paint_menu(const struct painter *painter)
{
    const struct scene *scene = painter->scene;

    if (!command_menu(scene->menu))
        return;
    paint_card(painter, painter->layout->menu);
    for (const enum command *command = painter->layout->entries; *command; command++) {
        const struct rect rect = painter->layout->controls[*command];
        const struct rect text = {rect.x + px(painter, 24), rect.y, rect.width - px(painter, 32),
                                  rect.height};
        const int dot = px(painter, 8);
        const char *keys = COMMANDS[*command].keys;

        if (scene->hovered == *command)
            canvas_rounded(painter->canvas, rect, px(painter, 4), COLOR_HOVERED);
        if (scene_command_is_on(scene, *command))
            canvas_rounded(painter->canvas,
                           (struct rect){rect.x + dot, rect.y + (rect.height - dot) / 2, dot, dot},
                           dot, COLOR_ACCENT);
        const int used = font_draw(painter->fonts->text, painter->canvas, text, ALIGN_LEFT,
                                   COLOR_TEXT, COMMANDS[*command].label);
        if (keys && used + font_width(painter->fonts->text, keys) < text.width)
            font_draw(painter->fonts->text, painter->canvas, text, ALIGN_RIGHT, COLOR_MUTED, keys);
    }
}

void paint_help(const struct painter *painter)
{
    if (!painter->scene->help)
        return;
    g_autoptr(GPtrArray) lines = g_ptr_array_new();

    for (const struct command_info *gesture = GESTURES; gesture->keys; gesture++)
        g_ptr_array_add(lines, (void *)gesture);
    for (enum command command = COMMAND_NONE; command < COMMAND_COUNT; command++)
        if (COMMANDS[command].keys)
            g_ptr_array_add(lines, (void *)&COMMANDS[command]);

    const struct rect window = painter->layout->window;
    const int padding = px(painter, 20);
    const int rows = (int)(lines->len + 1) / 2;
    const int pitch = MIN(px(painter, HELP_ROW_PX), (window.height - 2 * padding) / rows);
    const int column = MIN(px(painter, HELP_COLUMN_PX), window.width / 2 - padding);
    const int keys = px(painter, HELP_KEYS_PX);
    const struct rect inside = {window.width / 2 - column, (window.height - rows * pitch) / 2,
                                2 * column, rows * pitch};

    canvas_tint(painter->canvas, window, COLOR_WINDOW, DIMMING_OPACITY);
    paint_card(painter, rect_inset(inside, -padding, -padding));
    for (int i = 0; i < (int)lines->len; i++) {
        const struct command_info *line = g_ptr_array_index(lines, i);
        const int x = inside.x + i / rows * column;
        const int y = inside.y + i % rows * pitch;

        font_draw(painter->fonts->bold, painter->canvas, (struct rect){x, y, keys, pitch},
                  ALIGN_LEFT, COLOR_ACCENT, line->keys);
        font_draw(painter->fonts->text, painter->canvas,
                  (struct rect){x + keys, y, column - keys, pitch}, ALIGN_LEFT, COLOR_TEXT,
                  line->help);
    }
}
