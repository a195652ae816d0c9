#include "sources/mpi/transfers.h"

#include <errno.h>

#include "sources/mpi/completion.h"

enum { WHOLE = TRANSFER_BEGINS | TRANSFER_ENDS };

static word handle_of(word argument, enum handle_type type)
{
    return type == HANDLE_FILE ? argument : library_handle(argument);
}

static word handle_behind(const void *pointer, enum handle_type type)
{
    if (!pointer)
        return 0;
    return type == HANDLE_FILE ? *(const word *)pointer : library_handle_in(pointer, 0);
}

static int64_t count_elements(const struct mpi_call *call, const struct group *group)
{
    const struct function *function = call->function;
    const void *counts = call_pointer(call, function->counts);
    int64_t count = call->has_large_counts ? (int64_t)call->argument[function->count]
                                           : call_int(call, function->count);

    for (int i = 0; counts && i < group->peers; i++)
        count += call->has_large_counts ? ((const int64_t *)counts)[i] : ((const int *)counts)[i];
    return function->to_each ? count * group->peers : count;
}

/* MPI would abort on being asked for the size of a type that the call itself ignores. */
static uint64_t size_in_bytes(const struct mpi_call *call, const struct group *group)
{
    const struct function *function = call->function;
    const word type = library_handle(call->argument[function->type]);
    int size = 0;

    if (type == 0 || type == library.abi.null_type ||
        (function->shape == SHAPE_COLLECTIVE && group_is_inter(group)) ||
        (function->buffer && call->argument[function->buffer] == library.abi.in_place))
        return 0;
    const int64_t count = count_elements(call, group);

    return count > 0 && library.Type_size(type, &size) == 0 && size > 0
               ? (uint64_t)count * (uint64_t)size
               : 0;
}

ALWAYS_INLINE struct envelope envelope_at(const struct mpi_call *call, unsigned peer, bool has_tag)
{
    const struct communicator *communicator = call->communicator;

    return (struct envelope){
        communicator->id, peer ? group_peer_plus_one(communicator->group, call_int(call, peer)) : 0,
        has_tag ? call_int(call, peer + 1) : 0};
}

static bool is_about_requests(enum shape shape)
{
    return shape == SHAPE_START || shape == SHAPE_CANCEL || shape == SHAPE_FREE_REQUEST ||
           shape == SHAPE_COMPLETE;
}

static void prepare_collective(struct mpi_call *call)
{
    const struct function *function = call->function;
    struct transfer *transfer = &call->transfer;

    transfer->flags = TRANSFER_COLLECTIVE;
    transfer->number = communicator_count_collective(call->communicator);
    if (function->meets && (!function->type || transfer->bytes > 0) &&
        !group_is_inter(call->communicator->group))
        transfer->flags |= TRANSFER_MEETING;
}

void transfers_prepare(struct mpi_call *call)
{
    const struct function *function = call->function;
    const enum shape shape = function->shape;
    const word argument = call->argument[function->handle];
    const word handle = shape == SHAPE_FINALIZE ? library.abi.world
                        : function->frees
                            ? handle_behind((const void *)argument, function->handle_type)
                            : handle_of(argument, function->handle_type);

    if (is_about_requests(shape)) {
        completion_prepare(call);
        return;
    }
    call->communicator = communicator_find(handle, function->handle_type);
    if (!call->communicator)
        return;
    call->transfer.envelope = envelope_at(call, function->peer, function->source);
    call->transfer.bytes = size_in_bytes(call, call->communicator->group);
    if (shape == SHAPE_COLLECTIVE || shape == SHAPE_FINALIZE)
        prepare_collective(call);
    if (function->status && call->argument[function->status] == library.abi.ignored_status)
        call->argument[function->status] = (word)call->status;
}

static bool sends(const struct mpi_call *call)
{
    return (call->function->shape == SHAPE_SEND || call->function->shape == SHAPE_EXCHANGE) &&
           call->transfer.envelope.peer_plus_one;
}

/* What others may be waiting for is recorded first, since the call may never return. */
void transfers_before(struct mpi_call *call)
{
    const struct function *function = call->function;
    struct transfer *transfer = &call->transfer;

    if (!call->communicator)
        return;
    if (sends(call)) {
        transfer->flags = TRANSFER_SEND;
        transfer->number = messages_count(transfer->envelope, true, 1);
    }
    if (transfer->flags)
        call_record(call, transfer,
                    function->request && function->shape != SHAPE_EXCHANGE ? TRANSFER_BEGINS
                                                                           : WHOLE);
    else if (function->shape == SHAPE_PLAIN && transfer->bytes > 0)
        call_record(call, transfer, 0);
    /* Before MPI can give the handle to another thread. */
    if (function->frees && call->communicator->id != WORLD_COMMUNICATOR)
        call->communicator->group = NULL;
}

static struct request request_of(const struct mpi_call *call, struct transfer transfer)
{
    return (struct request){library_handle_in(call_pointer(call, call->function->request), 0),
                            transfer};
}

static void post_receive(struct mpi_call *call)
{
    const unsigned source = call->function->source;
    struct request request =
        request_of(call, (struct transfer){envelope_at(call, source, true),
                                           .bytes = call->transfer.bytes, TRANSFER_RECEIVE});
    const bool from_any = call_int(call, source) == library.abi.any_source;

    if (!from_any && !request.transfer.envelope.peer_plus_one)
        return;
    if (from_any || request.transfer.envelope.tag == library.abi.any_tag)
        request.wildcard_in = call->communicator->group;
    request.is_persistent = call->function->shape == SHAPE_RECEIVE_INIT;
    if (!request.is_persistent)
        completion_begin(call, &request);
    requests_add(&request);
}

/* A loop may look at one message again and again. */
static bool is_new_to_probe(struct thread *thread, const struct transfer *transfer)
{
    const struct envelope *envelope = &transfer->envelope;
    const uint64_t mark =
        hash_mix(hash_mix(hash_mix(envelope->communicator, envelope->peer_plus_one),
                          (unsigned)envelope->tag),
                 transfer->number);
    const bool is_new = mark != thread->mpi.last_probed;

    thread->mpi.last_probed = mark;
    return is_new;
}

static void receive(struct mpi_call *call)
{
    const struct function *function = call->function;
    struct transfer transfer = {{call->communicator->id}, .flags = TRANSFER_RECEIVE};

    if (function->flag && !*(const int *)call_pointer(call, function->flag))
        return;
    completion_read_status(&transfer, call_pointer(call, function->status),
                           call->communicator->group);
    if (!transfer.envelope.peer_plus_one)
        return;
    if (function->shape != SHAPE_PROBE) {
        transfer.number = messages_count(transfer.envelope, false, 1);
        call_record(call, &transfer, WHOLE);
        return;
    }
    transfer.number = messages_count(transfer.envelope, false, 0) + 1;
    if (is_new_to_probe(call->thread, &transfer))
        call_record(call, &transfer, TRANSFER_PROBE | TRANSFER_ENDS);
}

static void keep_request(struct mpi_call *call)
{
    struct request request = request_of(call, call->transfer);

    if (call->function->shape == SHAPE_SEND_INIT && request.transfer.envelope.peer_plus_one) {
        request.transfer.flags = TRANSFER_SEND;
        request.is_persistent = true;
    }
    request.is_active = !request.is_persistent;
    if (request.transfer.flags && !requests_add(&request) && request.is_active)
        call_record(call, &request.transfer, TRANSFER_ENDS);
}

static COLD void add_created(const struct mpi_call *call)
{
    const struct function *function = call->function;
    const struct communicator *parent = call->communicator;
    const word handle =
        handle_behind(call_pointer(call, function->created), function->created_type);
    const int saved_errno = errno;

    if (!handle || handle == library.abi.null_communicator || (function->handle && !parent))
        return;
    struct group *group = function->copies && parent ? parent->group : group_of(handle);

    if (group)
        communicator_add(handle, function->created_type, group,
                         parent ? hash_mix(parent->id, call->transfer.number) : 0);
    errno = saved_errno;
}

void transfers_after(struct mpi_call *call, bool succeeded)
{
    const struct function *function = call->function;

    if (is_about_requests(function->shape))
        completion_after(call, succeeded);
    if (function->created && succeeded)
        add_created(call);
    if (!call->communicator || !succeeded)
        return;
    const bool receives =
        function->source && function->shape != SHAPE_SEND && function->shape != SHAPE_SEND_INIT;

    if (receives)
        (function->request ? post_receive : receive)(call);
    else if (function->request)
        keep_request(call);
}

void transfers_note_meeting(const struct mpi_call *call, int64_t start)
{
    if (!call->function->request && call->communicator->group->size > 1 &&
        communicator_count_meeting(call->communicator) && !recorder_is_paused())
        recorder_describe(&(struct metadata){
            CHUNK_MEETING, .meeting = {call->communicator->id, call->transfer.number, start,
                                       call->thread->writer.time}});
}
