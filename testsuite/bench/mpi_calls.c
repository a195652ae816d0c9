/* Prints the nanoseconds of one MPI call of each sort, on one rank: the best of many batches. */
#include <mpi.h>
#include <stdio.h>

enum { BATCHES = 200, ROUNDS = 500 };

static int value;

static void reduce(void)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void exchange(void)
{
    MPI_Request requests[2];
    int received;

    MPI_Irecv(&received, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void poll_in_vain(void)
{
    MPI_Iprobe(0, 1, MPI_COMM_WORLD, &value, MPI_STATUS_IGNORE);
}

static void measure(const char *name, void (*round)(void), int calls)
{
    double best_s = 1;

    for (int batch = 0; batch < BATCHES; batch++) {
        const double start_s = MPI_Wtime();

        for (int i = 0; i < ROUNDS; i++)
            round();
        const double s = MPI_Wtime() - start_s;

        best_s = s < best_s ? s : best_s;
    }
    printf("%s %f\n", name, 1e9 * best_s / ROUNDS / calls);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    measure("MPI_Allreduce", reduce, 1);
    measure("MPI_Irecv+Isend+Waitall", exchange, 3);
    measure("MPI_Iprobe", poll_in_vain, 1);
    MPI_Finalize();
}
