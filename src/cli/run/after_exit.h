/* What `omptlog run` does with the traces once the program has ended. */
#pragma once

#include "cli/run/child.h"
#include "cli/run/output.h"

/* Stores the symbols and facts in these files, and merges the live state of processes that died. */
void after_exit_resolve(const GPtrArray *paths, const GByteArray *launch_facts,
                        const struct ending *ending);

/* Says what became of the program, and prints the report or how to get it. */
void after_exit_report(const GPtrArray *paths, const struct output *output,
                       const struct ending *ending);
/* Says how the runs scale. False, with nothing said, if they make no series. */
bool after_exit_scale(const GPtrArray *paths, const struct output *output);
