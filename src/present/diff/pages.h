/* What there is to say of a comparison. A page points into it. */
#pragma once

#include <json.h>

#include "analysis/compare/comparison.h"
#include "present/page.h"

/*
 * Without `all`, only the sites and regions that changed most. Their rows lead back to their
 * pairs: see `table_row_subject`.
 */
struct page *diff_page(const struct comparison *comparison, const char *old_path,
                       const char *new_path, bool all);
/* One of the sites in depth. */
struct page *pair_page(const struct comparison *comparison, struct pair pair);
json_object *diff_json(const struct comparison *comparison);

/* Sentences on the runs that were left out, and on what is not covered. For g_strfreev. */
char **diff_warnings(const struct comparison *comparison);

/* "solve.c:212 for", or a region's name and device. For g_free. */
char *diff_pair_name(struct pair pair);
