/* All seven classic kinds, in named phases. Usage: solver [STEPS [balanced]] */
#include <omp.h>
#include <omptlog.h>
#include <stdlib.h>

#include "work.h"

static void assemble(int threads, int step)
{
#pragma omp parallel for schedule(dynamic, 2) /* assemble */
    for (int cell = 0; cell < 10 * threads; cell++)
        WORK_MS(1.5 + 5 * scatter(100 * step + cell)); /* cells */
}

static void relax(int threads, int balanced)
{
#pragma omp parallel /* relax */
    {
#pragma omp for schedule(static) /* rows */
        for (int row = 0; row < threads; row++)
            WORK_MS(balanced ? 33 : 12 + 48.0 * row / threads);
#pragma omp critical /* residual */
        WORK_MS(24.0 / threads);
#pragma omp barrier
#pragma omp single
        WORK_MS(7);
#pragma omp sections
        {
#pragma omp section
            WORK_MS(18);
#pragma omp section
            WORK_MS(11);
        }
    }
}

int main(int argc, char **argv)
{
    const long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 2;
    const int threads = omp_get_max_threads();
    const omptlog_region step = omptlog_define("step", "CPU");

    omptlog_begin("read mesh");
    CPU_MS(50); /* mesh */
    omptlog_end("read mesh");
    for (int number = 0; number < steps; number++) {
        omptlog_enter(step, number);
        assemble(threads, number);
        WORK_MS(4);
        relax(threads, argc > 2);
        omptlog_leave(step);
        omptlog_mark("converging");
        WORK_MS(6);
    }
}
