#include "cli/report/screen.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { SCREEN_COLUMNS = 80 };

struct screen screen_for(FILE *out)
{
    const char *refused = g_getenv("NO_COLOR");

    return (struct screen){out, isatty(fileno(out)) && !(refused && *refused) &&
                                    g_strcmp0(g_getenv("TERM"), "dumb") != 0};
}

void set_style(const struct screen *screen, enum style style)
{
    if (screen->colour)
        fprintf(screen->out, "\x1b[%dm", (int)style);
}

void print_wrapped(FILE *out, int indent, const char *text)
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

void print_paragraph(const struct screen *screen, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    print_wrapped(screen->out, 0, text);
}

int put_bar(FILE *out, double fraction, int columns)
{
    int length = (int)lround(fraction * columns);

    for (int i = 0; i < length; i++)
        fputs(i == 0 ? " #" : "#", out);
    return length + (length > 0);
}

void print_bar(FILE *out, double fraction, int columns)
{
    put_bar(out, fraction, columns);
    fputc('\n', out);
}
