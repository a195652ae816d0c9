/*
 * Moves an earlier run out of the way of FILE.tlog, to FILE.~N~.tlog, FILE.~N~.RANK.tlog and so on.
 *
 * Ranks do this at the same time, on file systems that may have no locks. So each moves only the
 * names that it alone could write, and they agree on N by reading which run a backup holds.
 */
#pragma once

#include "cli/run/output.h"

/* Sets `*backup` to the name under which the earlier run now opens, or NULL if there was none. */
bool backup_earlier_run(const struct output *output, char **backup, GError **error);
