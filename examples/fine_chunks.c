/* Chunks that are too fine: the threads ask the runtime for every iteration. */
#include "example.h"

enum { POINTS = 1800000, STEPS = 10 };

int main(int argc, char **argv)
{
    double sum = 0;

#pragma omp parallel for reduction(+ : sum) schedule(dynamic, wants_fix(argc, argv) ? 1000 : 1)
    for (int i = 0; i < POINTS; i++)
        sum += simulate(i, STEPS);

    printf("%.0f\n", sum);
    return 0;
}
