/* The report, for commands that print it on their way. */
#pragma once

#include <stdio.h>

#include "trace/trace.h"

/*
 * Analyses a whole run and prints its one-screen report, in colour if `out` is a terminal. Shows
 * progress on stderr if that is one. False, with nothing printed, if it cannot be analysed.
 */
bool report_print_run(FILE *out, const struct run *run, GError **error);
