/* The two ways in which `omptlog summary` prints. `with_trees` adds each thread's call tree. */
#pragma once

#include "analysis/summary/summary.h"

void summary_print_text(const struct summary *summary, bool with_trees);
void summary_print_json(const struct summary *summary, bool with_trees);
