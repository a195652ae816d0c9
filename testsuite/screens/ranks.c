/* Runs whose ranks wait for each other, or communicate. */
#include "../unit/construct_mpi.h"
#include "script.h"

/* Ten steps on four ranks, each ending in a reduction that takes `transfer` once all are there. */
static void play_steps(struct stage *stage, double (*work)(unsigned rank, unsigned step),
                       bool is_serial, double transfer)
{
    struct construction *c = stage->scene.c;
    const uint32_t call = construct_call_site(c, 40, "MPI_Allreduce");

    construct_world(c, (int)stage->process, 4);
    for (unsigned step = 0; step < 10; step++) {
        const double own = work(stage->process, step);
        double end = 0;

        for (unsigned rank = 0; rank < 4; rank++)
            end = MAX(end, stage->now + work(rank, step) + transfer);
        play_region(stage, at_line(stage, 12), is_serial ? 10 : own, is_serial ? 10 : own);
        construct_meeting(c, call,
                          (struct interval){AT(stage->now + (is_serial ? own - 10 : 0)), AT(end)},
                          step + 1);
        stage->now = end;
    }
}

static double one_heavy(unsigned rank, G_GNUC_UNUSED unsigned step)
{
    return rank == 2 ? 30 : 10;
}

static double heavy_in_turn(unsigned rank, unsigned step)
{
    return rank == step % 4 ? 30 : 10;
}

static double slightly_heavy(unsigned rank, unsigned step)
{
    return rank == step % 4 ? 21.8 : 20;
}

static double even(G_GNUC_UNUSED unsigned rank, G_GNUC_UNUSED unsigned step)
{
    return 10;
}

static void late_rank(struct stage *stage)
{
    play_steps(stage, one_heavy, false, 0.01);
}

static void late_in_turn(struct stage *stage)
{
    play_steps(stage, heavy_in_turn, false, 0.01);
}

static void late_slightly(struct stage *stage)
{
    play_steps(stage, slightly_heavy, false, 0.01);
}

static void late_in_serial_code(struct stage *stage)
{
    play_steps(stage, one_heavy, true, 0.01);
}

static void communication(struct stage *stage)
{
    struct construction *c = stage->scene.c;
    const uint32_t tiny = construct_call_site(c, 50, "MPI_Bcast");

    construct_call(c, construct_call_site(c, 5, "MPI_Init"), (struct interval){0, MS(80)}, -1, 0,
                   0);
    stage->now = 80;
    play_steps(stage, even, false, 5);
    for (uint64_t i = 0; i < 8000; i++) {
        construct_call(c, tiny, (struct interval){AT(stage->now), AT(stage->now + 0.004)}, 0,
                       WHOLE_COLLECTIVE, 11 + i);
        stage->now += 0.004;
    }
    construct_call(c, construct_call_site(c, 60, "MPI_File_write"),
                   (struct interval){AT(stage->now), AT(stage->now + 20)}, -1, 0, 0);
    stage->now += 20;
}

static void hung(struct stage *stage)
{
    struct construction *c = stage->scene.c;

    c->status.flags = STATUS_ABRUPT;
    construct_world(c, (int)stage->process, 4);
    if (stage->process == 1)
        BEGIN(c, 0, MS(10), KIND_MPI, construct_call_site(c, 30, "MPI_Recv"), WORLD_COMMUNICATOR,
              1);
    else if (stage->process == 3)
        construct_call(c, construct_call_site(c, 40, "MPI_Reduce"), (struct interval){MS(5), MS(6)},
                       0, WHOLE_COLLECTIVE, 1);
    else
        RECORD(c, 0, MS(10), EDGE_BEGIN, KIND_MPI, construct_call_site(c, 40, "MPI_Reduce"),
               WORLD_COMMUNICATOR, 1, 1);
    stage->now = 100;
}

const struct script RANK_SCRIPTS[] = {
    {"late-rank", late_rank, 2, {MEASURED}, 4},
    {"late-ranks-in-turn", late_in_turn, 2, {MEASURED}, 4},
    {"late-ranks-slightly", late_slightly, 2, {MEASURED}, 4},
    {"late-rank-in-serial-code", late_in_serial_code, 2, {MEASURED}, 4},
    {"communication", communication, 2, {MEASURED}, 4},
    {"hung-ranks", hung, 1, {MEASURED}, 4},
    {0},
};
