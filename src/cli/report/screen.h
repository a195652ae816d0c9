/* Wrapped text, bars and colour, on 80 columns. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct screen {
    FILE *out;
    bool colour;
};

/* The terminal's own codes. */
enum style { STYLE_PLAIN = 0, STYLE_BOLD = 1, STYLE_RED = 31, STYLE_GREEN = 32 };

/* In colour on a terminal, unless NO_COLOR is set. */
struct screen screen_for(FILE *out);
void set_style(const struct screen *screen, enum style style);

/* Prints a paragraph that starts at column `indent`, where the cursor already is. */
void print_wrapped(FILE *out, int indent, const char *text);
void print_paragraph(const struct screen *screen, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A space and a bar that is `columns` long when `fraction` is 1. Returns the columns it took. */
int put_bar(FILE *out, double fraction, int columns);
/* The same, and ends the line. */
void print_bar(FILE *out, double fraction, int columns);
