#include "present/terminal.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { SCREEN_COLUMNS = 80, FINDING_INDENT = 18, BAR_COLUMNS = 40, SOURCE_COLUMNS = 70 };
/* A class takes its label, its bar, and this much for its share and the spaces around them. */
enum { CLASS_BAR_COLUMNS = 15, CLASS_OTHER_COLUMNS = 10 };

/* The terminal's own codes. */
enum style { STYLE_PLAIN = 0, STYLE_BOLD = 1, STYLE_RED = 31, STYLE_GREEN = 32 };

struct screen {
    FILE *out;
    bool colour;
};

static struct screen screen_for(FILE *out)
{
    const char *refused = g_getenv("NO_COLOR");

    return (struct screen){out, isatty(fileno(out)) && !(refused && *refused) &&
                                    g_strcmp0(g_getenv("TERM"), "dumb") != 0};
}

static void set_style(const struct screen *screen, enum style style)
{
    if (screen->colour)
        fprintf(screen->out, "\x1b[%dm", (int)style);
}

/* Prints a paragraph that starts at column `indent`, where the cursor already is. */
static void print_wrapped(FILE *out, int indent, const char *text)
{
    long column = indent;

    while (*text) {
        size_t gap = strspn(text, " ");
        size_t bytes = strcspn(text + gap, " ");
        long width = g_utf8_strlen(text + gap, (gssize)bytes);

        if (column > indent && column + (long)gap + width > SCREEN_COLUMNS) {
            fprintf(out, "\n%*s", indent, "");
            column = indent;
            text += gap;
            gap = 0;
        }
        fwrite(text, 1, gap + bytes, out);
        column += (long)gap + width;
        text += gap + bytes;
    }
    fputc('\n', out);
}

static void print_bold(const struct screen *screen, int indent, const char *text)
{
    set_style(screen, STYLE_BOLD);
    print_wrapped(screen->out, indent, text);
    set_style(screen, STYLE_PLAIN);
}

/* A space and a bar that is `columns` long when `fraction` is 1. Returns the columns it took. */
static int put_bar(FILE *out, double fraction, int columns)
{
    int length = (int)lround(fraction * columns);

    for (int i = 0; i < length; i++)
        fputs(i == 0 ? " #" : "#", out);
    return length + (length > 0);
}

/* Returns how many columns it took. */
static int put_class(const struct screen *screen, const struct item *item, int label_columns,
                     int bar_columns)
{
    int columns = fprintf(screen->out, "  %-*s", label_columns, item->label);

    if (!item->time_class.is_measured)
        return columns + fprintf(screen->out, "  %s", item->text);
    columns += fprintf(screen->out, " %6s", item->text);
    set_style(screen, CLASSES[item->time_class.which].group == POP_WORK ? STYLE_GREEN : STYLE_RED);
    columns += put_bar(screen->out, item->share, bar_columns);
    set_style(screen, STYLE_PLAIN);
    return columns;
}

static int widest_label(const struct item *items, size_t count)
{
    int columns = 0;

    for (size_t i = 0; i < count; i++)
        columns = MAX(columns, (int)strlen(items[i].label));
    return columns;
}

/* In two columns, whose bars shrink if the labels need the room. */
static void print_classes(const struct screen *screen, const struct item *items, size_t count)
{
    const size_t rows = (count + 1) / 2;
    const int left_label = widest_label(items, rows);
    const int right_label = widest_label(items + rows, count - rows);
    const int spare = SCREEN_COLUMNS - left_label - right_label - 2 * CLASS_OTHER_COLUMNS - 1;
    const int bar = MIN(spare / 2, CLASS_BAR_COLUMNS);

    for (size_t i = 0; i < rows; i++) {
        const int columns = put_class(screen, &items[i], left_label, bar);

        if (rows + i < count) {
            fprintf(screen->out, "%*s", left_label + bar + CLASS_OTHER_COLUMNS + 1 - columns, "");
            put_class(screen, &items[rows + i], right_label, bar);
        }
        fputc('\n', screen->out);
    }
}

static void print_finding(const struct screen *screen, const struct item *item)
{
    g_autofree char *title =
        g_strdup_printf("%s: %s%s", item->text, item->label,
                        item->finding.figures->estimate ? " (an estimate)" : "");
    g_autofree char *text = finding_item_paragraph(item);

    fprintf(screen->out, "%2u %8s %4s  ", item->finding.number, item->value, item->finding.percent);
    print_bold(screen, FINDING_INDENT, title);
    fprintf(screen->out, "%*s", FINDING_INDENT, "");
    print_wrapped(screen->out, FINDING_INDENT, text);
}

static void print_bar(FILE *out, const struct item *item)
{
    if (item->type == ITEM_BUCKET)
        fprintf(out, "  %8s %2s %-8s %9s", item->label, *item->value ? "to" : "", item->value,
                item->text);
    else
        fprintf(out, "  %-20s %9s", item->label, item->text);
    put_bar(out, item->share, BAR_COLUMNS);
    fputc('\n', out);
}

static void print_source(FILE *out, const struct item *item)
{
    const int taken = item->value ? fprintf(out, "%4s ", item->value) : 0;
    g_autofree char *cut =
        g_utf8_substring(item->text, 0, MIN(g_utf8_strlen(item->text, -1), SOURCE_COLUMNS - taken));

    fprintf(out, "%c %5s%s%s\n", item->is_marked ? '>' : ' ', item->label, *cut ? "  " : "", cut);
}

/* Prints consecutive items of one type. */
static void print_items(const struct screen *screen, const struct item *items, size_t count)
{
    FILE *out = screen->out;

    if (items->type == ITEM_FINDING)
        fputs(" #          gain  where and why\n", out);
    for (const struct item *item = items; item < items + count; item++) {
        switch (item->type) {
        case ITEM_TITLE:
            print_bold(screen, 0, item->text);
            break;
        case ITEM_SENTENCE:
            print_wrapped(out, 0, item->text);
            break;
        case ITEM_LINE:
            fprintf(out, "%s\n", item->text);
            break;
        case ITEM_BREAK:
            fputc('\n', out);
            break;
        case ITEM_CLASS:
            print_classes(screen, items, count);
            return;
        case ITEM_FINDING:
            print_finding(screen, item);
            break;
        case ITEM_MORE:
            fprintf(out, "%*s%s\n", FINDING_INDENT, "", item->text);
            break;
        case ITEM_TOTAL:
            fprintf(out, "%11s%*s", item->value, FINDING_INDENT - 11, "");
            print_wrapped(out, FINDING_INDENT, item->text);
            break;
        case ITEM_HOT:
            fprintf(out, "%11s %4s  ", item->value, item->label);
            print_wrapped(out, FINDING_INDENT, item->text);
            break;
        case ITEM_INSTANCE:
            fprintf(out, "  %-9s %8s %s\n", item->label, item->value, item->text);
            break;
        case ITEM_BAR:
        case ITEM_BUCKET:
            print_bar(out, item);
            break;
        case ITEM_SOURCE:
            print_source(out, item);
            break;
        case ITEM_TABLE:
            table_write(item->table, out);
            break;
        }
    }
}

void page_print(const struct page *page, FILE *out)
{
    const struct screen screen = screen_for(out);

    for (size_t first = 0, end = 0; first < page->items->len; first = end) {
        while (end < page->items->len && page_item(page, end)->type == page_item(page, first)->type)
            end++;
        print_items(&screen, page_item(page, first), end - first);
    }
}
