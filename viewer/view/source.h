/* The lines of code around a site. */
#pragma once

#include "view/sheet.h"

void source_add_lines(GArray *sheet, const struct site *site);
