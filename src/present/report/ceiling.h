/* What a report says of the most that more threads can give. */
#pragma once

#include <json.h>

#include "analysis/losses/figures.h"
#include "present/page.h"

/* Adds nothing for a run without work. */
void page_add_ceiling(struct page *page, const struct report *report);
/* Sets "ceiling" and "ceiling_limit". */
void json_add_ceiling(json_object *root, const struct report *report);
