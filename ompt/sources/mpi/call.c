#include "sources/mpi/call.h"

#include <errno.h>

#include "constructs/region.h"
#include "core/source.h"
#include "guest/stack.h"
#include "sources/mpi/callers.h"
#include "sources/mpi/entries.h"
#include "sources/mpi/polls.h"
#include "sources/mpi/transfers.h"

const struct function FUNCTIONS[FUNCTION_COUNT] = {
#define X(function, ...) {.name = "MPI_" #function, __VA_ARGS__},
    FOR_EACH_MPI_FUNCTION(X)
#undef X
};

static struct source mpi_source = {"mpi", CAPABILITY_BIT(MPI_CALLS)};
static bool is_recognised;
/* Between an MPI_Init that we saw and MPI_Finalize. Counts that began later would match wrongly. */
static bool knows_transfers;

static COLD void start_source(const struct mpi_call *call)
{
    struct visit visit;

    guest_enter(&visit);
    if (call->function->shape == SHAPE_INIT) {
        unwind_load();
        is_recognised = library_recognise(entries_library());
        mpi_source.sees |= is_recognised ? CAPABILITY_BIT(MPI_TRANSFERS) : 0;
        if (!is_recognised)
            guest_say("%s is no MPI that omptlog knows: its calls are timed, but waiting is not "
                      "told from communicating",
                      entries_library()->l_name);
    }
    source_start(&mpi_source, NULL);
    guest_leave(&visit);
}

void call_record(struct mpi_call *call, const struct transfer *transfer, unsigned edges)
{
    const struct envelope *envelope = &transfer->envelope;

    if (!call->is_open)
        polls_begin_span(call);
    append_instant(
        call->thread, KIND_ENVELOPE, call->has_returned ? NOW : 0, 0,
        ARGUMENTS(envelope->communicator, envelope->peer_plus_one, (unsigned)envelope->tag));
    append_instant(call->thread, KIND_TRANSFER, 0, 0,
                   ARGUMENTS(transfer->number, transfer->flags | edges, transfer->bytes));
    call->has_returned = false;
}

static void begin(struct mpi_call *call)
{
    const struct transfer *transfer = &call->transfer;

    if (call->function->polls) {
        polls_enter(call);
        return;
    }
    polls_end_run(call->thread);
    append_begin(call->thread, KIND_MPI, caller_site(call),
                 ARGUMENTS(transfer->envelope.communicator, transfer->envelope.peer_plus_one,
                           transfer->flags & TRANSFER_COLLECTIVE ? transfer->number : 0));
    call->is_open = true;
}

static void end(struct mpi_call *call)
{
    struct thread *thread = call->thread;

    if (!call->is_open) {
        polls_leave_empty(call);
        return;
    }
    const int depth = thread_find_span(thread, KIND_MPI);

    if (UNLIKELY(depth == NO_SPAN))
        return;
    const int64_t start = thread->open.spans[depth].start;

    append_end(thread, KIND_MPI, depth, call->has_returned ? NOW : 0, 0);
    if (call->transfer.flags & TRANSFER_MEETING && call->communicator)
        transfers_note_meeting(call, start);
}

ALWAYS_INLINE int forward(const struct mpi_call *call, mpi_function *target)
{
    const word *a = call->argument;

    return target(a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
}

/* NULL if the call is not recorded: those of a profiling tool, or of MPI's plug-ins, inside ours.
 */
static struct thread *take_thread(const struct mpi_call *call)
{
    struct thread *thread =
        thread_self(call->function->shape == SHAPE_INIT ? ROLE_INITIAL : ROLE_OTHER);

    if (!thread || (uintptr_t)call < thread->mpi.frame)
        return NULL;
    /* An error handler has thrown, or jumped, out of the last call. */
    if (UNLIKELY(thread->mpi.frame))
        append_end_innermost(thread, KIND_MPI);
    region_end_if_joined(thread);
    return thread;
}

int call_run(struct mpi_call *call, mpi_function *target)
{
    const enum shape shape = call->function->shape;
    struct thread *thread = call->thread = take_thread(call);

    if (!thread)
        return forward(call, target);
    thread->mpi.frame = (uintptr_t)call;
    if (UNLIKELY(!mpi_source.has_started))
        start_source(call);
    const bool has_transfers = knows_transfers;

    call->is_open = call->has_returned = false;
    call->communicator = NULL;
    call->transfer = (struct transfer){0};
    if (has_transfers)
        transfers_prepare(call);
    begin(call);
    if (has_transfers)
        transfers_before(call);

    const int result = forward(call, target);

    call->has_returned = true;
    if (has_transfers)
        transfers_after(call, result == 0);
    if (UNLIKELY(shape == SHAPE_INIT || shape == SHAPE_FINALIZE) && result == 0) {
        const int saved_errno = errno;

        knows_transfers = shape == SHAPE_INIT && is_recognised && communicators_start();
        errno = saved_errno;
    }
    end(call);
    thread->mpi.frame = 0;
    return result;
}
