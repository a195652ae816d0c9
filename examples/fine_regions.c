/* Regions that are too fine: the short inner loop is the parallel one. */
#include "example.h"

enum { ROWS = 100000, COLUMNS = 16, STEPS = 20 };

static double row_sum[ROWS];

int main(int argc, char **argv)
{
    if (wants_fix(argc, argv)) {
#pragma omp parallel for
        for (int row = 0; row < ROWS; row++)
            for (int column = 0; column < COLUMNS; column++)
                row_sum[row] += simulate(row + column, STEPS);
    } else {
        for (int row = 0; row < ROWS; row++) {
            double sum = 0;
#pragma omp parallel for reduction(+ : sum)
            for (int column = 0; column < COLUMNS; column++)
                sum += simulate(row + column, STEPS);
            row_sum[row] = sum;
        }
    }

    printf("%.3f\n", row_sum[ROWS - 1]);
    return 0;
}
