#include "analysis/statistics.h"

#include <math.h>

void moments_add(struct moments *moments, double value)
{
    double distance = value - moments->mean;

    moments->count++;
    moments->mean += distance / moments->count;
    moments->squares += distance * (value - moments->mean);
}

double moments_variance(const struct moments *moments)
{
    return moments->count > 1 ? moments->squares / (moments->count - 1) : 0;
}

/* With t = sqrt(freedom) tan(angle), the density of the angle is a power of its cosine. */
static double angle_density(double angle, double freedom)
{
    return exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2)) / sqrt(M_PI) *
           pow(cos(angle), freedom - 1);
}

/* The probability from 0 to the angle, by Simpson's rule. */
static double probability_within(double angle, double freedom)
{
    enum { STEPS = 128 };
    double sum = 1 + pow(cos(angle), freedom - 1);

    for (int i = 1; i < STEPS; i++)
        sum += (i % 2 ? 4 : 2) * pow(cos(angle * i / STEPS), freedom - 1);
    return angle_density(0, freedom) * sum * angle / (3 * STEPS);
}

/* The probability is concave in the angle, so Newton's method climbs to the answer from 0. */
double student_t_95(double freedom)
{
    enum { ROUNDS = 8 };
    double angle = 0;

    for (int i = 0; i < ROUNDS; i++)
        angle += (0.475 - probability_within(angle, freedom)) / angle_density(angle, freedom);
    return sqrt(freedom) * tan(angle);
}

double welch_margin(const struct moments *a, const struct moments *b)
{
    double noise_a = moments_variance(a) / a->count;
    double noise = noise_a + moments_variance(b) / b->count;

    if (noise == 0)
        return 0;
    double share = noise_a / noise;
    double freedom =
        1 / (share * share / (a->count - 1) + (1 - share) * (1 - share) / (b->count - 1));

    return student_t_95(freedom) * sqrt(noise);
}
