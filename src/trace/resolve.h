/* Makes a process's trace one self-contained file. */
#pragma once

#include "trace/trace.h"

/*
 * Merges the live state that a death left behind, and stores the symbols, so that the file reads
 * the same on another machine and after a rebuild. The file is never left half-changed. Fails for
 * a process that is still running; does nothing for a classic log. Reopen the trace afterwards.
 *
 * `death_epoch_ns` is the wall clock when the process was seen to die, or 0. Without it, a killed
 * process ends at its last record.
 */
bool process_resolve(const struct process *process, int64_t death_epoch_ns, GError **error);
