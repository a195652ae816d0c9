/* How the commands name a site, in text and in JSON. */
#pragma once

#include "cli/cli.h"

/*
 * "solve.c:212 in relax", a region's name in quotes, or "" for the unknown site. Its callers or
 * enclosing regions follow, each after " < ". Printable, and for g_free.
 */
char *wording_place(const struct site *site);

/* Sets "name", "file", "line" and "function", each null when unknown. */
void wording_add_site(json_object *object, const struct site *site);
