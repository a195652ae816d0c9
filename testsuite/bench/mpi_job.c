/* mpi-job DIRECTORY RANKS: writes the traces of a ring with a halo exchange and a reduction a step.
 */
#include <stdlib.h>

#include "../unit/construct_mpi.h"
#include "../unit/scratch.h"

enum { STEPS = 100, STEP_US = 10000, RANKS_PER_HOST = 8 };

/* One rank is late, and another in each step. */
static int64_t ready_ns(int rank, int ranks, int step)
{
    return US(step * STEP_US) + (rank == step % ranks ? MS(8) : MS(4));
}

static void write_rank(const char *directory, int rank, int ranks)
{
    g_autofree char *host = g_strdup_printf("node%d", rank / RANKS_PER_HOST);
    const int previous = (rank + ranks - 1) % ranks;
    struct construction *c = construct_new(
        &(struct process_chunk){.pid = rank + 1,
                                rank + 1,
                                ranks,
                                .epoch_ns = MS(1000000) + MS(rank / RANKS_PER_HOST % 50),
                                .host = host});
    const uint32_t region = construct_site(c, "/src/app.c", 10, "main");
    const uint32_t send = construct_call_site(c, 20, "MPI_Send");
    const uint32_t receive = construct_call_site(c, 21, "MPI_Recv");
    const uint32_t reduce = construct_call_site(c, 22, "MPI_Allreduce");

    construct_thread(c, 0, ROLE_INITIAL, 0, NULL);
    construct_world(c, rank, ranks);
    for (int step = 0; step < STEPS; step++) {
        const int64_t sent_ns = ready_ns(rank, ranks, step);
        const int64_t received_ns = MAX(sent_ns, ready_ns(previous, ranks, step)) + US(5);

        BEGIN(c, 0, US(step * STEP_US), KIND_FORK, region, step + 1);
        RECORD(c, 0, US(step * STEP_US), EDGE_BEGIN, KIND_PARALLEL, region, step + 1, 0, 1);
        END(c, 0, sent_ns, KIND_FORK);
        construct_call(c, send, (struct interval){sent_ns, sent_ns + US(1)}, (rank + 1) % ranks,
                       WHOLE_SEND, step + 1);
        construct_call(c, receive, (struct interval){sent_ns + US(1), received_ns}, previous,
                       WHOLE_RECEIVE, step + 1);
        construct_meeting(c, reduce, (struct interval){received_ns, US((step + 1) * STEP_US)},
                          step + 1);
    }
    scratch_save(directory, rank, c, US(STEPS * STEP_US));
}

int main(int argc, char **argv)
{
    const int ranks = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 0;

    for (int rank = 0; rank < ranks; rank++)
        write_rank(argv[1], rank, ranks);
    return ranks == 0;
}
