/* Imbalance: row i has i pairs, so equal shares of the rows are unequal shares of the work. */
#include "example.h"

enum { PARTICLES = 2000, STEPS = 100 };

static double row_energy(int i)
{
    double energy = 0;

    for (int j = 0; j < i; j++)
        energy += simulate(i + j, STEPS);
    return energy;
}

int main(int argc, char **argv)
{
    double energy = 0;

    if (wants_fix(argc, argv)) {
#pragma omp parallel for reduction(+ : energy) schedule(dynamic)
        for (int i = 0; i < PARTICLES; i++)
            energy += row_energy(i);
    } else {
#pragma omp parallel for reduction(+ : energy) schedule(static)
        for (int i = 0; i < PARTICLES; i++)
            energy += row_energy(i);
    }

    printf("%.3f\n", energy);
    return 0;
}
