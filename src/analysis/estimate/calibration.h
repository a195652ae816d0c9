/*
 * Adjusts the weights of some samples until their weighted sums meet known totals, as a poll is
 * adjusted to a census. In each round a weight is multiplied by the mean, over what its sample
 * consists of, of how far short the sums fall. That is Richardson and Lucy's iteration: weights
 * stay positive, and move little in ways that no total asks for.
 */
#pragma once

#include <glib.h>

struct calibration {
    size_t samples;
    GArray *amounts; /* those above 0 */
    GArray *totals;  /* double */
};

void calibration_init(struct calibration *calibration, size_t samples);
/* `amounts` has what each sample holds of the total. */
void calibration_add(struct calibration *calibration, const double *amounts, double total);
/* Changes the weights, and clears the calibration. */
void calibration_finish(struct calibration *calibration, double *weights);
