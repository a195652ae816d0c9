#include "sources/mpi/completion.h"

#include <sys/mman.h>

void completion_read_status(struct transfer *receive, const void *status, const struct group *group)
{
    const int *fields = (const int *)status + library.abi.source_field;
    int bytes = -1;

    if (group) {
        receive->envelope.peer_plus_one = group_peer_plus_one(group, fields[0]);
        receive->envelope.tag = fields[1];
    }
    if (library.Get_count(status, library.abi.byte_type, &bytes) == 0 && bytes >= 0)
        receive->bytes = (uint64_t)bytes;
}

void completion_begin(struct mpi_call *call, struct request *request)
{
    struct transfer *transfer = &request->transfer;

    request->is_active = true;
    if (request->wildcard_in)
        return;
    transfer->number = messages_count(transfer->envelope, transfer->flags & TRANSFER_SEND, 1);
    call_record(call, transfer, TRANSFER_BEGINS);
}

static COLD bool grow_scratch(struct mpi_state *state, size_t bytes)
{
    struct visit visit;

    guest_enter(&visit);
    if (state->scratch)
        munmap(state->scratch, state->scratch_bytes);
    state->scratch = guest_map(2 * bytes);
    state->scratch_bytes = state->scratch ? 2 * bytes : 0;
    guest_leave(&visit);
    return state->scratch != NULL;
}

void completion_prepare(struct mpi_call *call)
{
    const struct function *function = call->function;
    const int count = function->count ? call_int(call, function->count) : 1;
    const void *handles = call_pointer(call, function->request);
    struct mpi_state *state = &call->thread->mpi;
    const size_t bytes = (size_t)count * (sizeof(word) + MOST_STATUS_BYTES);
    struct request only;

    call->requests = 0;
    if (count <= 0 || !handles || (bytes > state->scratch_bytes && !grow_scratch(state, bytes)))
        return;
    call->requests = (size_t)count;
    for (size_t i = 0; i < call->requests; i++)
        state->scratch[i] = library_handle_in(handles, i);
    if (function->status && call->argument[function->status] == library.abi.ignored_status)
        call->argument[function->status] = (word)(state->scratch + count);
    /* So that the span of a call that hangs says what for. */
    if (count == 1 && requests_take(state->scratch[0], REQUEST_KEEP, &only) && only.is_active)
        call->transfer = only.transfer;
}

/* A cancelled message gives its number back, so that the two ends count alike again. */
static bool was_cancelled(const struct request *request, const void *status)
{
    int is_cancelled = 0;

    if (!request->is_cancelled || library.Test_cancelled(status, &is_cancelled) || !is_cancelled)
        return false;
    if (!request->wildcard_in)
        messages_count(request->transfer.envelope, request->transfer.flags & TRANSFER_SEND, -1);
    return true;
}

static void complete(struct mpi_call *call, int index, int status_index)
{
    const char *status = (const char *)call_pointer(call, call->function->status) +
                         (size_t)status_index * library.abi.status_bytes;
    struct request request;
    struct transfer *transfer = &request.transfer;

    if (index < 0 || (size_t)index >= call->requests ||
        !requests_take(call->thread->mpi.scratch[index], REQUEST_COMPLETE, &request) ||
        !request.is_active || was_cancelled(&request, status))
        return;
    if (transfer->flags & TRANSFER_RECEIVE)
        completion_read_status(transfer, status, request.wildcard_in);
    if (request.wildcard_in)
        transfer->number = messages_count(transfer->envelope, false, 1);
    call_record(call, transfer, TRANSFER_ENDS);
}

static void complete_all(struct mpi_call *call)
{
    const struct function *function = call->function;
    const int *indices = call_pointer(call, function->index);

    if (function->flag && !*(const int *)call_pointer(call, function->flag))
        return;
    const int count = function->done ? *(const int *)call_pointer(call, function->done)
                      : indices      ? 1
                                     : (int)call->requests;

    for (int i = 0; i < count; i++)
        complete(call, indices ? indices[i] : i, i);
}

static void follow(struct mpi_call *call, size_t index, bool succeeded)
{
    const word handle = call->thread->mpi.scratch[index];
    const enum shape shape = call->function->shape;
    struct request request;

    /* Whatever else has happened, a handle that MPI has replaced is gone. */
    if (handle != library_handle_in(call_pointer(call, call->function->request), index)) {
        if (requests_take(handle, REQUEST_FREE, &request) && request.is_active &&
            request.transfer.flags & TRANSFER_SEND)
            call_record(call, &request.transfer, TRANSFER_ENDS);
    } else if (succeeded && requests_take(handle, REQUEST_KEEP, &request)) {
        request.is_cancelled = shape == SHAPE_CANCEL;
        if (shape == SHAPE_START)
            completion_begin(call, &request);
        requests_update(&request);
    }
}

void completion_after(struct mpi_call *call, bool succeeded)
{
    if (call->function->shape == SHAPE_COMPLETE && succeeded && call->requests > 0)
        complete_all(call);
    else
        for (size_t i = 0; i < call->requests; i++)
            follow(call, i, succeeded);
}
