/* Means, variances and Welch's interval. */
#pragma once

/* Updated by Welford's method, which keeps a small spread of large values exact. */
struct moments {
    unsigned count;
    double mean;
    double squares; /* of the distances from the mean, summed */
};

void moments_add(struct moments *moments, double value);
/* With the divisor N - 1; 0 for fewer than two values. */
double moments_variance(const struct moments *moments);

/* Student's t exceeds this with a probability of 2.5%. `freedom` is at least 1. */
double student_t_95(double freedom);

/* Half the width of the 95% interval for the difference of the means. Each needs two values. */
double welch_margin(const struct moments *a, const struct moments *b);
