/* A nested region that is too fine: the outer loop has the threads, so this one only costs. */
#include "example.h"

enum { ROWS = 300000, COLUMNS = 8, STEPS = 10 };

int main(int argc, char **argv)
{
    const bool fixed = wants_fix(argc, argv);
    double total = 0;

#pragma omp parallel for reduction(+ : total)
    for (int row = 0; row < ROWS; row++) {
        double sum = 0;

        if (fixed) {
            for (int column = 0; column < COLUMNS; column++)
                sum += simulate(row + column, STEPS);
        } else {
#pragma omp parallel for reduction(+ : sum)
            for (int column = 0; column < COLUMNS; column++)
                sum += simulate(row + column, STEPS);
        }
        total += sum;
    }

    printf("%.0f\n", total);
    return 0;
}
