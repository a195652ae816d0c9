/* Limited parallelism: one thread updates the boundary while the rest of the team waits. */
#include "example.h"

enum { ROUNDS = 10, CELLS = 1024, STEPS = 6000 };

static double inside[CELLS];
static double boundary[CELLS];

static void update_boundary(bool fixed)
{
    if (fixed) {
#pragma omp for
        for (int i = 0; i < CELLS; i++)
            boundary[i] = simulate(inside[i], STEPS);
    } else {
#pragma omp single
        for (int i = 0; i < CELLS; i++)
            boundary[i] = simulate(inside[i], STEPS);
    }
}

int main(int argc, char **argv)
{
    bool fixed = wants_fix(argc, argv);

#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp for
        for (int i = 0; i < CELLS; i++)
            inside[i] = simulate(boundary[i] + i, STEPS);
        update_boundary(fixed);
    }

    printf("%.3f\n", boundary[0]);
    return 0;
}
