/* The parts of `omptlog report`'s output. */
#pragma once

#include <stdio.h>

#include "analysis/report/report.h"

enum { SCREEN_COLUMNS = 80 };

struct screen {
    FILE *out;
    bool colour;
};

/* In colour on a terminal, unless NO_COLOR is set. */
struct screen screen_for(FILE *out);

/* overview.c */

void print_overview(const struct screen *screen, const struct report *report, bool every_finding);
/* The findings at a site, or with NULL at any; at most `limit`. Returns how many there are. */
size_t print_findings(const struct screen *screen, const struct report *report,
                      const struct site *site, size_t limit);
/* Prints a paragraph that starts at column `indent`, where the cursor already is. */
void print_wrapped(FILE *out, int indent, const char *text);
/* Ends the line with a bar that is `columns` long when `fraction` is 1. */
void print_bar(FILE *out, double fraction, int columns);

/* tables.c and site.c, on stdout */

void print_site_table(const struct report *report);
void print_thread_table(const struct report *report);
void print_site_in_depth(const struct screen *screen, const struct report *report,
                         const struct site_profile *site);

/* json.c. `sites` (struct site_profile) are listed in depth; it may be NULL. */

void print_report_json(const struct report *report, const GPtrArray *sites);
