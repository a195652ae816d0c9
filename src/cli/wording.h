/* How `info` and `dump` speak of places and spans. Texts are printable, and for g_free. */
#pragma once

#include "cli/cli.h"
#include "format/span.h"

/*
 * "solve.c:212 in relax", a region's name in quotes, or "" for the unknown site. Its callers or
 * enclosing regions follow, each after " < ".
 */
char *wording_place(const struct site *site);
/* "thread 1", preceded by the rank or pid where the run has several processes. */
char *wording_lane(const struct lane *lane);
/* "s" unless the count is 1. */
const char *wording_plural(uint64_t count);

/* Sets "name", "file", "line" and "function", each null when unknown. */
void wording_add_site(json_object *object, const struct site *site);
