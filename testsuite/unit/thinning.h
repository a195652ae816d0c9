/* Thins a whole trace as `--keep spread` would have, so that the two can be compared exactly. */
#pragma once

#include "trace/trace.h"

/* Keeps three pieces of so many records about every `spacing_ns`. */
GBytes *thinned_bytes(GBytes *whole, size_t piece_records, double spacing_ns);
/*
 * Keeps what the recorder would under a limit on records, less the earliest blocks that it leaves
 * whole. Each shift of the wall clock gives other stretches.
 */
GBytes *thinned_to_limit(GBytes *whole, uint64_t limit, uint64_t shift_ns);
