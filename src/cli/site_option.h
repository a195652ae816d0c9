/* Which sites the user means by `report --site`. */
#pragma once

#include "analysis/report.h"

/* Those of the report's struct site_profile that go by the name. */
GPtrArray *site_option_find(const struct report *report, const char *name);
/* Says that none does, and which lines of that file would do. Returns the exit status. */
int site_option_refuse(const struct report *report, const char *name);
