/* Did the change help? Welch's 95% interval on the logarithms of whole-run durations. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "analysis/statistics.h"

enum { FEWEST_RUNS = 3, SAME_WITHIN_PERCENT = 2 };

enum verdict { VERDICT_UNDECIDED, VERDICT_SAME, VERDICT_FASTER, VERDICT_SLOWER };

/* Of the geometric mean, in percent: positive when the new runs are slower. */
struct change {
    enum verdict verdict;
    double percent;
    bool has_interval; /* there are enough runs; the bounds are NaN otherwise */
    double low_percent;
    double high_percent;
};

void durations_add(struct moments *logarithms, int64_t ns);
/* Each side needs one duration. */
struct change change_between(const struct moments *old, const struct moments *new);
const char *verdict_name(enum verdict verdict);
