/* A contended atomic update: every cell is added to one shared total, and not to a private one. */
#include "example.h"

enum { CELLS = 8000000, STEPS = 4 };

int main(int argc, char **argv)
{
    const bool fixed = wants_fix(argc, argv);
    double shared = 0;
    double reduced = 0;

#pragma omp parallel for reduction(+ : reduced)
    for (int i = 0; i < CELLS; i++) {
        const double value = simulate(i, STEPS);

        if (fixed) {
            reduced += value;
        } else {
#pragma omp atomic
            shared += value;
        }
    }

    printf("%.1f\n", shared + reduced);
    return 0;
}
