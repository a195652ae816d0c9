/*
 * Two ranks that wait for each other in a known way: waits SCENE. Work is sleep, which a busy
 * machine disturbs least. Rank 0 prints the waiting that the ranks' own clock shows.
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifndef STEPS
enum { STEPS = 6, LIGHT_US = 10000, HEAVY_US = 70000, CHATTER = 0 };
#endif
enum { LARGE = 1 << 20 };

static double arrivals[STEPS];
static char message[LARGE];

static double now_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void work(int us)
{
#pragma omp parallel /* uneven */
    usleep(us);
#pragma omp parallel /* even */
    usleep(LIGHT_US);
}

static void poll_for_message(void)
{
    MPI_Request request;
    int is_done = 0;

    MPI_Irecv(message, 1, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    while (!is_done)
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE); /* polling */
} /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Test */

static void communicate(const char *scene, int rank, int step)
{
    double sum = 0;

    if (strcmp(scene, "sender") == 0 && rank == 0)
        MPI_Recv(message, 1, MPI_CHAR, 1, step, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* sender */
    else if (strcmp(scene, "polling") == 0 && rank == 0)
        poll_for_message();
    else if (strcmp(scene, "sender") == 0 || strcmp(scene, "polling") == 0)
        MPI_Ssend(message, 1, MPI_CHAR, 0, step, MPI_COMM_WORLD);
    else if (strcmp(scene, "receiver") == 0 && rank == 0)
        MPI_Send(message, LARGE, MPI_CHAR, 1, 0, MPI_COMM_WORLD); /* receiver */
    else if (strcmp(scene, "receiver") == 0)
        MPI_Recv(message, LARGE, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); /* collective */
}

static int is_heavy(const char *scene, int rank, int step)
{
    return strcmp(scene, "balanced") == 0 || rank == (strcmp(scene, "alternating") ? 1 : step % 2);
}

int main(int argc, char **argv)
{
    double all[2][STEPS];
    double waited_s = 0;
    int rank, level;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int step = 0; step < STEPS; step++) {
        work(is_heavy(argv[1], rank, step) ? HEAVY_US : LIGHT_US);
        for (int i = 0; i < CHATTER; i++)
            MPI_Sendrecv(&i, 1, MPI_INT, 0, 0, &level, 1, MPI_INT, 0, 0, MPI_COMM_SELF,
                         MPI_STATUS_IGNORE);
        arrivals[step] = now_s();
        communicate(argv[1], rank, step);
    }
    MPI_Gather(arrivals, STEPS, MPI_DOUBLE, all, STEPS, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    for (int step = 0; rank == 0 && step < STEPS; step++)
        waited_s += fabs(all[0][step] - all[1][step]);
    if (rank == 0)
        printf("%f\n", waited_s);
    MPI_Finalize();
}
