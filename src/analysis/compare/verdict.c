#include "analysis/compare/verdict.h"

#include <math.h>

void durations_add(struct moments *logarithms, int64_t ns)
{
    moments_add(logarithms, log(fmax((double)ns, 1)));
}

struct change change_between(const struct moments *old, const struct moments *new)
{
    bool enough = old->count >= FEWEST_RUNS && new->count >= FEWEST_RUNS;
    double difference = new->mean - old->mean;
    double margin = enough ? welch_margin(old, new) : (double)NAN;
    struct change change = {VERDICT_UNDECIDED, 100 * expm1(difference), enough,
                            100 * expm1(difference - margin), 100 * expm1(difference + margin)};

    if (change.low_percent >= -SAME_WITHIN_PERCENT && change.high_percent <= SAME_WITHIN_PERCENT)
        change.verdict = VERDICT_SAME;
    else if (change.low_percent > 0)
        change.verdict = VERDICT_SLOWER;
    else if (change.high_percent < 0)
        change.verdict = VERDICT_FASTER;
    return change;
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {[VERDICT_UNDECIDED] = "undecided",
                                        [VERDICT_SAME] = "same",
                                        [VERDICT_FASTER] = "faster",
                                        [VERDICT_SLOWER] = "slower"};

    return names[verdict];
}
