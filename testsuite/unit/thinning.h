/* Thins a whole trace as `--keep spread` would have, so that the two can be compared exactly. */
#pragma once

#include "trace/trace.h"

/* Keeps three pieces of so many records about every `spacing_ns`. */
GBytes *thinned_bytes(GBytes *whole, size_t piece_records, double spacing_ns);
