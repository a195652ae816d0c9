/* Every shape of call, on three ranks and without OpenMP. It checks what MPI gives it. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d\n", __LINE__), abort()))

enum { RANKS = 3, THREADS = 2, ROUNDS = 5, MANY = 300 };

static int rank, next, previous;

static void messages(MPI_Comm ring)
{
    int in[MANY] = {0};
    MPI_Request requests[2 * MANY];
    MPI_Status status;
    MPI_Message message;
    int index, done, indices[2];

    MPI_Sendrecv(&rank, 1, MPI_INT, next, 1, in, 9, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, ring,
                 &status);
    CHECK(in[0] == previous && status.MPI_SOURCE == previous && status.MPI_TAG == 1);
    MPI_Sendrecv_replace(in, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_PROC_NULL, 0, ring,
                         MPI_STATUS_IGNORE);
    for (int i = 0; i < MANY; i++) {
        MPI_Irecv(&in[i], 1, MPI_INT, i % 2 ? previous : MPI_ANY_SOURCE, 1000 + 7 * i, ring,
                  &requests[i]);
        MPI_Isend(&rank, 1, MPI_INT, next, 1000 + 7 * i, ring, &requests[MANY + i]);
    }
    MPI_Waitall(2 * MANY, requests, MPI_STATUSES_IGNORE);
    CHECK(in[MANY - 1] == previous);

    MPI_Irecv(in, 1, MPI_INT, previous, 2, ring, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Barrier(ring);

    MPI_Recv_init(in, 1, MPI_INT, previous, 2, ring, &requests[0]);
    MPI_Send_init(&rank, 1, MPI_INT, next, 2, ring, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    MPI_Wait(&requests[1 - index], MPI_STATUS_IGNORE);
    MPI_Startall(2, requests);
    for (int left = 2; left > 0; left -= done)
        MPI_Testsome(2, requests, &done, indices, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);

    MPI_Issend(&rank, 1, MPI_INT, next, 3, ring, &requests[0]);
    MPI_Probe(previous, 3, ring, MPI_STATUS_IGNORE);
    MPI_Mprobe(previous, 3, ring, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Waitsome(1, requests, &done, indices, MPI_STATUSES_IGNORE);
}

static void collectives(MPI_Comm all)
{
    const int ones[RANKS] = {1, 1, 1}, places[RANKS] = {0, 1, 2};
    int values[RANKS] = {rank, rank, rank}, others[RANKS];
    MPI_Request request;

    MPI_Bcast(values, 2, MPI_INT, 1, all);
    CHECK(values[0] == 1);
    if (rank == 0)
        MPI_Gather(MPI_IN_PLACE, 7, MPI_DATATYPE_NULL, values, 1, MPI_INT, 0, all);
    else
        MPI_Gather(&rank, 1, MPI_INT, NULL, 7, MPI_DATATYPE_NULL, 0, all);
    MPI_Alltoallv(values, ones, places, MPI_INT, others, ones, places, MPI_INT, all);
    MPI_Iallreduce(&rank, values, 1, MPI_INT, MPI_SUM, all, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(values[0] == 3);
}

static void communicators(void)
{
    MPI_Comm half, between, backwards;
    int value = rank;

    MPI_Comm_split(MPI_COMM_WORLD, rank == 0, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank == 0, 5, &between);
    if (rank == 0)
        MPI_Send(&value, 1, MPI_INT, 1, 6, between);
    else if (rank == 2)
        MPI_Recv(&value, 1, MPI_INT, 0, 6, between, MPI_STATUS_IGNORE);
    MPI_Barrier(between);
    MPI_Comm_free(&between);
    MPI_Comm_free(&half);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
    MPI_Reduce(&rank, &value, 1, MPI_INT, MPI_MAX, 0, backwards);
    MPI_Comm_free(&backwards);
    MPI_Barrier(MPI_COMM_SELF);
}

static void windows_and_files(void)
{
    MPI_Win window;
    MPI_File file;
    int *shared;

    MPI_Win_allocate(64, sizeof *shared, MPI_INFO_NULL, MPI_COMM_WORLD, &shared, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, next, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    CHECK(*shared == previous);
    MPI_Win_free(&window);
    CHECK(MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                        &file) == MPI_SUCCESS);
    MPI_File_write_at_all(file, rank * (MPI_Offset)sizeof rank, &rank, 1, MPI_INT,
                          MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

/* At once, on duplicates, and in another order on each rank. */
static void *reduce(void *communicator)
{
    for (int i = 0; i < ROUNDS; i++)
        MPI_Allreduce(MPI_IN_PLACE, &(int){0}, 1, MPI_INT, MPI_SUM, *(MPI_Comm *)communicator);
    return NULL;
}

int main(int argc, char **argv)
{
    MPI_Comm copies[THREADS];
    pthread_t threads[THREADS];
    int level;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    next = (rank + 1) % RANKS;
    previous = (rank + RANKS - 1) % RANKS;
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &copies[i]);
    messages(copies[0]);
    collectives(copies[1]);
    communicators();
    windows_and_files();
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, reduce, &copies[(i + rank) % THREADS]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    MPI_Comm_set_errhandler(copies[0], MPI_ERRORS_RETURN);
    CHECK(MPI_Send(&rank, 1, MPI_INT, RANKS, 0, copies[0]) != MPI_SUCCESS);
    MPI_Finalize();
}
