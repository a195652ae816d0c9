#pragma once

#include <glib.h>

/* Prints a line for each reason why some of these (struct site) have no source line. */
void missing_lines_print(const GPtrArray *sites, const char *indent);
