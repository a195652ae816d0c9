/* MPI ranks with unequal shares of each step. With "fix" they are equal. Run it on two ranks. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { STEPS = 100, CELLS = 8000000 };

int main(int argc, char **argv)
{
    int rank, level;
    double sum = 0, total;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int is_fixed = argc > 1 && strcmp(argv[1], "fix") == 0;
    const long cells = is_fixed ? CELLS / 2 : rank == 0 ? CELLS / 4 : CELLS / 4 * 3;

    for (int step = 0; step < STEPS; step++) {
#pragma omp parallel for reduction(+ : sum)
        for (long i = 0; i < cells; i++)
            sum += 1.0 / (double)(i + step + 1);
        MPI_Allreduce(&sum, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%g\n", total);
    MPI_Finalize();
}
