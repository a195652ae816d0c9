/* The screen of `scale`, for `run --threads`. */
#pragma once

#include <stdio.h>

#include "trace/trace.h"

/* False, with nothing printed, if the runs of the trace make no series. */
bool scale_print_series(FILE *out, const struct trace *trace);
