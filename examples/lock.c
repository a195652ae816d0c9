/* Lock wait: the critical section guards the histogram, and the work that fills it too. */
#include "example.h"

enum { SAMPLES = 1024, STEPS = 120000, BINS = 10 };

static int histogram[BINS];

static int bin_of(int sample)
{
    return (int)(BINS * simulate(sample, STEPS));
}

int main(int argc, char **argv)
{
    bool fixed = wants_fix(argc, argv);

#pragma omp parallel for
    for (int i = 0; i < SAMPLES; i++) {
        if (fixed) {
            int bin = bin_of(i);
#pragma omp atomic
            histogram[bin]++;
        } else {
#pragma omp critical
            histogram[bin_of(i)]++;
        }
    }

    printf("%d\n", histogram[BINS - 1]);
    return 0;
}
