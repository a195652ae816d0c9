/* Starvation: the tasks are independent, but a running total chains them together. */
#include "example.h"

enum { BLOCKS = 256, STEPS = 480000 };

static double chained_sum(void)
{
    double total = 0;

#pragma omp parallel
#pragma omp single
    for (int i = 0; i < BLOCKS; i++) {
#pragma omp task depend(inout : total)
        total += simulate(i, STEPS);
    }
    return total;
}

static double sum_of_parts(void)
{
    double part[BLOCKS];
    double total = 0;

#pragma omp parallel
#pragma omp single
    for (int i = 0; i < BLOCKS; i++) {
#pragma omp task
        part[i] = simulate(i, STEPS);
    }
    for (int i = 0; i < BLOCKS; i++)
        total += part[i];
    return total;
}

int main(int argc, char **argv)
{
    printf("%.3f\n", wants_fix(argc, argv) ? sum_of_parts() : chained_sum());
    return 0;
}
