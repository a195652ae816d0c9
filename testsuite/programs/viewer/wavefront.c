/* A grid of tasks, each after the ones above it and to its left. */
#include "work.h"

enum { SIDE = 8 };

static char tile[SIDE + 1][SIDE + 1];

int main(void)
{
#pragma omp parallel
#pragma omp single
    for (int i = 1; i <= SIDE; i++) {
        for (int j = 1; j <= SIDE; j++) {
#pragma omp task depend(in : tile[i - 1][j], tile[i][j - 1]) depend(out : tile[i][j])
            WORK_MS(i == 6 && j == 7 ? 42 : 5 + 4 * scatter(i * SIDE + j));
        }
    }
    return tile[0][0];
}
