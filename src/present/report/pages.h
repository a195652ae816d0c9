/* The pages that are made from a report. They point into it. */
#pragma once

#include <json.h>

#include "analysis/losses/figures.h"
#include "present/page.h"

/* The one screen that `report` and `run` print, and the viewer's findings. */
struct page *report_page(const struct report *report, bool every_finding);
/* What --all adds: every site, whose rows are about its profile, and every thread. */
void page_add_tables(struct page *page, const struct report *report);
struct page *site_page(const struct report *report, const struct site_profile *site);

/* The report's page and figures, and in depth `sites` (struct site_profile), which may be NULL. */
json_object *report_json(const struct report *report, const GPtrArray *sites);
