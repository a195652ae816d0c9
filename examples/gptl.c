/*
 * The example of a summary across ranks and threads that GPTL publishes, with a time unit in
 * seconds as its argument. docs/comparing.md shows the result.
 *
 *     mpicc -fopenmp -g gptl.c -o gptl $(pkg-config --cflags --libs omptlog)
 *     OMP_NUM_THREADS=2 mpirun -n 8 omptlog run -o traces ./gptl 0.1
 *     omptlog summary traces
 */
#include <mpi.h>
#include <omp.h>
#include <omptlog.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void time_sleep(const char *name, double seconds)
{
    struct timespec rest = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};

    omptlog_begin(name);
    while (nanosleep(&rest, &rest) != 0)
        continue;
    omptlog_end(name);
}

int main(int argc, char **argv)
{
    char *end = NULL;
    double unit = argc == 2 ? strtod(argv[1], &end) : 0;
    int rank = 0;
    int ranks = 0;
    int support = 0;

    if (!(unit > 0 && unit <= 3600) || *end) {
        fprintf(stderr, "Usage: %s SECONDS\n", argv[0]);
        return 2;
    }
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &support);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    omptlog_parameter("unit", unit);
    /* The first OpenMP call starts the runtime, which is not what we mean to time. */
    omptlog_parameter("threads", omp_get_max_threads());

    omptlog_begin("total");
#pragma omp parallel
    time_sleep("nranks-iam+mythread", (ranks - rank + omp_get_thread_num()) * unit);
    if (rank >= 1 && rank <= 5)
        time_sleep("1-5_iam", rank * unit);
    omptlog_end("total");

    MPI_Finalize();
    return 0;
}
