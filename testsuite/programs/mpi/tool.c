/* Another profiling tool, which counts and times MPI_Allreduce. */
#include <mpi.h>
#include <stdio.h>

static int calls;
static double seconds;

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    const double start = PMPI_Wtime();
    const int result = PMPI_Allreduce(in, out, count, type, op, comm);

    calls++;
    seconds += PMPI_Wtime() - start;
    return result;
}

int MPI_Finalize(void)
{
    fprintf(stderr, "tool: %d calls, %f s\n", calls, seconds);
    return PMPI_Finalize();
}
