/* Each gives one HTML file that needs nothing else, of under 5 MB. For g_free. */
#pragma once

#include "analysis/activity_grid.h"
#include "analysis/compare/comparison.h"
#include "analysis/losses/figures.h"
#include "analysis/scale/series.h"

#define HTML_OPENING "<!DOCTYPE html>"

char *report_html(const struct report *report, const struct activity_grid *grid);
/* `sites` are struct site_profile. */
char *sites_html(const struct report *report, const GPtrArray *sites);
char *scale_html(const struct run_series *series);
char *diff_html(const struct comparison *comparison, const char *old_path, const char *new_path);
