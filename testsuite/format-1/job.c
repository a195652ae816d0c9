/* The program behind the trace with MPI calls, for two ranks. Rank 1 comes late to the sum. */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, level, values[3] = {0};
    MPI_Request request;
    MPI_Comm reversed;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel num_threads(2)
    usleep(rank == 1 ? 30000 : 1000);
    MPI_Allreduce(MPI_IN_PLACE, values, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);

    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    if (rank == 0) {
        MPI_Send(values, 3, MPI_INT, 0, 7, reversed);
    } else {
        MPI_Irecv(values, 3, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Bcast(values, 1, MPI_INT, 1, MPI_COMM_WORLD);
    MPI_Finalize();
}
