/* Replicated work: the directive lacks its `for`, so every thread runs the whole loop. */
#include "example.h"

enum { CELLS = 400, STEPS = 120000 };

static double cell[CELLS];

static void fill_slowly(void)
{
#pragma omp parallel
    for (int i = 0; i < CELLS; i++)
        cell[i] = simulate(i, STEPS);
}

static void fill(void)
{
#pragma omp parallel for
    for (int i = 0; i < CELLS; i++)
        cell[i] = simulate(i, STEPS);
}

int main(int argc, char **argv)
{
    (wants_fix(argc, argv) ? fill : fill_slowly)();
    printf("%.3f\n", cell[CELLS - 1]);
    return 0;
}
