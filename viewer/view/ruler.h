/* Round times to mark along a range, and their labels. */
#pragma once

#include "trace/trace.h"

struct ruler {
    int64_t first_ns;
    int64_t step_ns;
    int64_t unit_ns;
    int64_t origin_ns; /* labels count from here; 0 until they would grow too long */
};

struct ruler ruler_new(struct interval range, int most_ticks);
/* "0.25 s", or "+340 us" after an origin. */
char *ruler_label(const struct ruler *ruler, int64_t time_ns);

/* With every digit that is not a trailing zero: "1.204 s", "12.5 ms". */
char *exact_time_text(int64_t ns);
