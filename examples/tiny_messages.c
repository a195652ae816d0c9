/* MPI ranks that sum a table cell by cell. With "fix" it is one call. Run it on two ranks. */
#include <mpi.h>

#include "example.h"

enum { ROUNDS = 600, CELLS = 1000, STEPS = 100 };

static double part[CELLS];
static double total[CELLS];

int main(int argc, char **argv)
{
    const int batch = wants_fix(argc, argv) ? CELLS : 1;
    int rank, level;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for
        for (int i = 0; i < CELLS; i++)
            part[i] = simulate(round + i + rank, STEPS);
        for (int i = 0; i < CELLS; i += batch)
            MPI_Allreduce(&part[i], &total[i], batch, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%.3f\n", total[CELLS - 1]);
    MPI_Finalize();
}
