/* What to type to open a run again. The file of one rank or child opens only that process. */
#pragma once

#include "trace/trace.h"

/* One path that opens all of the run and no other; NULL if there is none. */
char *run_path(const struct run *run);

/* For a shell: that path; or else the run's files, or if they are many their directory. */
char *run_shell_words(const struct run *run);
