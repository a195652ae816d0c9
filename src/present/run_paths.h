/* What to type to open a run again. The file of one rank or child opens only that process. */
#pragma once

#include "trace/trace.h"

/* One path that opens all of the run and no other; NULL if there is none. */
char *run_path(const struct run *run);

/* That path, or else every file of the run, as words for a shell. */
char *run_shell_words(const struct run *run);
