/* The lower pane's tabs and frame, and its tables. */
#include "paint/parts.h"

enum { CELL_PADDING_PX = 8, SWATCH_PX = 10, BAR_OPACITY = 46 };

bool pane_add_spot(const struct painter *painter, const struct canvas *canvas, struct rect rect,
                   struct pane_target target, const char *name)
{
    struct pane_spot spot = {rect_intersection(rect, canvas->clip), target};

    if (!painter->painted->pane_spots || target.type == TARGET_NONE || spot.rect.height == 0)
        return false;
    g_strlcpy(spot.name, name, sizeof spot.name);
    g_array_append_val(painter->painted->pane_spots, spot);
    return rect_contains(spot.rect, painter->scene->pointer_x, painter->scene->pointer_y);
}

/* `row` is where the whole row lies, however far it reaches. */
static struct rect cell_rect(const struct painter *painter, const struct pane_table *table,
                             struct rect row, int column)
{
    for (int i = 0; i < column; i++)
        row.x += px(painter, pane_table_column_px(table, i));
    row.width = px(painter, pane_table_column_px(table, column));
    return row;
}

static struct rect text_rect(const struct painter *painter, const struct pane_table *table,
                             struct rect row, int column)
{
    struct rect rect = cell_rect(painter, table, row, column);
    const int indent = px(painter, CELL_PADDING_PX + (column == 0 ? 16 : 0));

    /* Letters may be wider than was reckoned, and may then take the gap. */
    if (table->columns[column].type == COLUMN_NUMBER)
        return (struct rect){rect.x, rect.y, rect.width - px(painter, CELL_PADDING_PX),
                             rect.height};
    if (column + 1 == table->column_count)
        rect.width = MAX(rect.width, rect_right(row) - rect.x);
    return (struct rect){rect.x + indent, rect.y, rect.width - indent, rect.height};
}

static enum align align_of(const struct pane_table *table, int column)
{
    return table->columns[column].type == COLUMN_NUMBER ? ALIGN_RIGHT : ALIGN_LEFT;
}

static void paint_titles(const struct painter *painter, const struct canvas *canvas,
                         const struct pane_table *table, struct rect row)
{
    const struct scene *scene = painter->scene;
    const struct pane_table_order order = scene->pane.orders[scene->preferences.pane];

    for (int i = 0; i < table->column_count; i++) {
        const struct pane_table_column *column = &table->columns[i];
        const bool is_sorted = table->is_sortable && order.column == i + 1;
        const bool falls = (column->type == COLUMN_NUMBER) != order.is_reversed;
        g_autofree char *title =
            g_strconcat(column->title, is_sorted ? falls ? "\u25be" : "\u25b4" : "", NULL);
        const bool is_pointed_at =
            table->is_sortable &&
            pane_add_spot(painter, canvas, cell_rect(painter, table, row, i),
                          (struct pane_target){TARGET_COLUMN, i + 1}, column->title);

        font_draw(painter->fonts->small, canvas, text_rect(painter, table, row, i),
                  align_of(table, i), is_sorted || is_pointed_at ? COLOR_TEXT : COLOR_MUTED, title);
    }
    canvas_fill(canvas, (struct rect){row.x, rect_bottom(row) - 1, row.width, 1}, COLOR_RULE);
}

static void paint_row(const struct painter *painter, const struct canvas *canvas,
                      const struct pane_table *table, const struct pane_table_row *row,
                      struct rect rect)
{
    const struct rect first = cell_rect(painter, table, rect, 0);
    const int size = px(painter, SWATCH_PX);
    const int named = table->columns[0].type == COLUMN_TEXT ? 0 : row->cell_count - 1;

    if (pane_add_spot(painter, canvas, rect, row->target, row->cells[named]) || row->is_marked)
        canvas_fill(canvas, rect, row->is_marked ? COLOR_CHOSEN : COLOR_RAISED);
    canvas_tint(canvas,
                (struct rect){first.x, first.y + 1, (int)lround(first.width * row->share),
                              first.height - 2},
                row->color ? COLOR_ACCENT : COLOR_OUTLIER,
                row->color ? BAR_OPACITY : 2 * BAR_OPACITY);
    if (row->color)
        paint_patch(painter, canvas,
                    (struct rect){rect.x + px(painter, CELL_PADDING_PX),
                                  rect.y + (rect.height - size) / 2, size, size},
                    row->color);
    for (int i = 0; i < row->cell_count; i++)
        font_draw(table->columns[i].type == COLUMN_CODE ? painter->fonts->code
                                                        : painter->fonts->text,
                  canvas, text_rect(painter, table, rect, i), align_of(table, i), COLOR_TEXT,
                  row->cells[i]);
}

/* Only the main one scrolls. */
static void paint_table(const struct painter *painter, const struct pane_table *table,
                        struct rect titles, struct rect body, bool is_main)
{
    const int scroll_px = is_main ? painter->scene->pane.scroll_px : 0;
    const int sideways_px = is_main ? painter->scene->pane.sideways_px : 0;
    const int pitch = px(painter, TABLE_ROW_PX);
    const struct canvas above = canvas_within(painter->canvas, titles);
    const struct canvas inside = canvas_within(painter->canvas, body);
    struct rect rect = {body.x - sideways_px, titles.y, body.width + sideways_px, pitch};

    paint_titles(painter, &above, table, rect);
    for (int i = scroll_px / pitch;
         i < (int)table->rows->len && i * pitch - scroll_px < body.height; i++) {
        rect.y = body.y + i * pitch - scroll_px;
        paint_row(painter, &inside, table, pane_table_row_at(table, i), rect);
    }
}

static void paint_tabs(const struct painter *painter)
{
    const struct scene *scene = painter->scene;
    const struct layout *layout = painter->layout;
    struct rect rest = rect_inset(layout->tabs, px(painter, 10), 0);
    int left = 0;

    canvas_fill(painter->canvas, layout->tabs, COLOR_CHROME);
    canvas_fill(painter->canvas, (struct rect){0, layout->tabs.y, layout->tabs.width, 1},
                COLOR_RULE);
    for (enum command command = COMMAND_PANE_SITES; command <= COMMAND_LONGEST; command++)
        if (layout->controls[command].height > 0)
            paint_button(painter, command);
    if (scene->interactive)
        left = rect_right(layout->controls[COMMAND_PANE_RUNS]);
    else
        left = font_draw(painter->fonts->bold, painter->canvas, rest, ALIGN_LEFT, COLOR_TEXT,
                         COMMANDS[COMMAND_PANE_SITES + scene->preferences.pane].label);
    rest.x += left + px(painter, 8);
    rest.width -= left + px(painter, 16) + layout->controls[COMMAND_LONGEST].width;
    if (scene->pane.contents.caption)
        font_draw(painter->fonts->text, painter->canvas, rest, ALIGN_LEFT, COLOR_MUTED,
                  scene->pane.contents.caption);
}

static void paint_aside(const struct painter *painter, struct rect rect)
{
    const struct pane_contents *contents = &painter->scene->pane.contents;

    canvas_fill(painter->canvas, (struct rect){rect.x, rect.y, 1, rect.height}, COLOR_RULE);
    if (contents->histogram) {
        paint_histogram(painter, contents->histogram, rect);
    } else if (contents->plot) {
        paint_plot(painter, contents->plot, rect);
    } else {
        const struct rect titles = cut_top(&rect, px(painter, TABLE_ROW_PX));

        paint_table(painter, contents->aside, titles, rect, false);
    }
}

void paint_pane(const struct painter *painter)
{
    const struct pane *pane = &painter->scene->pane;
    const struct pane_contents *contents = &pane->contents;
    const struct pane_layout layout = pane_layout(contents, painter->layout);

    if (painter->layout->tabs.height > 0)
        paint_tabs(painter);
    if (painter->layout->pane.height == 0)
        return;
    if (contents->note)
        font_draw(painter->fonts->text, painter->canvas,
                  rect_inset(layout.note, px(painter, 10), 0),
                  contents->table ? ALIGN_LEFT : ALIGN_CENTER,
                  contents->table ? COLOR_TEXT : COLOR_MUTED, contents->note);
    if (contents->table)
        paint_table(painter, contents->table, layout.titles, layout.body, true);
    if (contents->flame)
        paint_flame(painter, contents->flame, layout.body);
    if (layout.aside.height > 0)
        paint_aside(painter, layout.aside);
    if (painter->scene->interactive)
        paint_scrollbar(painter, layout.scrollbar, layout.content_px, pane->scroll_px);
}
