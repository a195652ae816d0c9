#include "analysis/estimate/calibration.h"

enum { MOST_STEPS = 20000000, MOST_ROUNDS = 2000, FEWEST_ROUNDS = 20 };

struct amount {
    unsigned sample;
    unsigned total;
    double value;
};

void calibration_init(struct calibration *calibration, size_t samples)
{
    *calibration = (struct calibration){samples, g_array_new(FALSE, FALSE, sizeof(struct amount)),
                                        g_array_new(FALSE, FALSE, sizeof(double))};
}

void calibration_add(struct calibration *calibration, const double *amounts, double total)
{
    for (unsigned i = 0; i < calibration->samples; i++)
        if (amounts[i] > 0)
            g_array_append_val(calibration->amounts,
                               ((struct amount){i, calibration->totals->len, amounts[i]}));
    g_array_append_val(calibration->totals, total);
}

static void adjust(const struct calibration *calibration, double *weights)
{
    const struct amount *amounts = (const struct amount *)calibration->amounts->data;
    g_autofree double *factors = g_new0(double, calibration->totals->len);
    g_autofree double *wanted = g_new0(double, calibration->samples);
    g_autofree double *held = g_new0(double, calibration->samples);

    for (unsigned i = 0; i < calibration->amounts->len; i++)
        factors[amounts[i].total] += weights[amounts[i].sample] * amounts[i].value;
    for (unsigned i = 0; i < calibration->totals->len; i++)
        factors[i] =
            factors[i] > 1e-9 ? g_array_index(calibration->totals, double, i) / factors[i] : 1;
    for (unsigned i = 0; i < calibration->amounts->len; i++) {
        wanted[amounts[i].sample] += factors[amounts[i].total] * amounts[i].value;
        held[amounts[i].sample] += amounts[i].value;
    }
    for (size_t i = 0; i < calibration->samples; i++)
        weights[i] *= held[i] > 0 ? wanted[i] / held[i] : 1;
}

void calibration_finish(struct calibration *calibration, double *weights)
{
    const unsigned rounds = MOST_STEPS / MAX(calibration->amounts->len, 1);

    for (unsigned i = 0; i < CLAMP(rounds, FEWEST_ROUNDS, MOST_ROUNDS); i++)
        adjust(calibration, weights);
    g_array_unref(calibration->amounts);
    g_array_unref(calibration->totals);
}
