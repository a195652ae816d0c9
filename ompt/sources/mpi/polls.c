#include "sources/mpi/polls.h"

#include "sources/mpi/callers.h"

enum {
    LONGEST_GAP_US = 1,
    /* An interrupt does not end a run, as long as such gaps are a small part of it. */
    LONGEST_INTERRUPT_US = 200,
    INTERRUPTED_PART = 8,
    SHORTEST_RUN_US = 10,
    /* What is unwritten is lost if an OpenMP event comes next, so it is kept in bounds. */
    SHORTEST_PIECE_US = 1000,
    LONGEST_PIECE_US = 50000,
};

static int64_t units_of(int64_t us)
{
    return us * clock_state.units_per_ms / 1000;
}

static void write_piece(struct thread *thread, int64_t end)
{
    struct poll_run *run = &thread->mpi.polls;

    append_begin_noted(thread, KIND_MPI, run->written_until, run->site,
                       ARGUMENTS(run->communicator, run->peer_plus_one), 0, 0);
    if (thread_top_span(thread)->kind == KIND_MPI)
        append_end(thread, KIND_MPI, thread->open.depth - 1, end, 0);
    run->written_until = end == NOW ? thread->writer.time : end;
}

void polls_write_rest(struct thread *thread)
{
    struct poll_run *run = &thread->mpi.polls;

    if (run->site && run->end > run->written_until && run->end > thread->writer.time)
        write_piece(thread, run->end);
    run->end = 0;
}

static bool continues(struct poll_run *run, int64_t now)
{
    const int64_t gap = now - run->end;

    if (gap <= units_of(LONGEST_GAP_US))
        return true;
    run->interrupted += gap;
    return gap <= units_of(LONGEST_INTERRUPT_US) &&
           run->interrupted * INTERRUPTED_PART <= now - run->start;
}

void polls_enter(struct mpi_call *call)
{
    struct thread *thread = call->thread;
    struct poll_run *run = &thread->mpi.polls;
    const int64_t now = clock_now();

    if (run->end && thread->writer.time <= run->end && continues(run, now))
        return;
    polls_end_run(thread);
    *run = (struct poll_run){.start = now, .written_until = now};
}

void polls_begin_span(struct mpi_call *call)
{
    struct poll_run *run = &call->thread->mpi.polls;
    const struct envelope *envelope = &call->transfer.envelope;

    append_begin_noted(call->thread, KIND_MPI, run->written_until, caller_site(call),
                       ARGUMENTS(envelope->communicator, envelope->peer_plus_one), 0, 0);
    run->end = 0;
    call->is_open = true;
}

void polls_leave_empty(struct mpi_call *call)
{
    struct poll_run *run = &call->thread->mpi.polls;

    run->end = clock_now();
    if (!run->site) {
        if (run->end - run->start < units_of(SHORTEST_RUN_US))
            return;
        run->site = caller_site(call);
        run->communicator = call->transfer.envelope.communicator;
        run->peer_plus_one = call->transfer.envelope.peer_plus_one;
        run->end = clock_now();
    }
    const int64_t unwritten = run->end - run->written_until;

    if (unwritten >= units_of(LONGEST_PIECE_US) || (unwritten >= units_of(SHORTEST_PIECE_US) &&
                                                    unwritten >= run->written_until - run->start)) {
        write_piece(call->thread, NOW);
        run->end = clock_now();
    }
}
