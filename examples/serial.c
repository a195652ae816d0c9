/* Serial code: the solver is parallel, but its set-up was forgotten. */
#include "example.h"

enum { CELLS = 1024, STEPS = 60000 };

static double cell[CELLS];

int main(int argc, char **argv)
{
    double sum = 0;

    if (wants_fix(argc, argv)) {
#pragma omp parallel for
        for (int i = 0; i < CELLS; i++)
            cell[i] = simulate(i, STEPS);
    } else {
        for (int i = 0; i < CELLS; i++)
            cell[i] = simulate(i, STEPS);
    }

#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < CELLS; i++)
        sum += simulate(cell[i], STEPS);

    printf("%.3f\n", sum);
    return 0;
}
