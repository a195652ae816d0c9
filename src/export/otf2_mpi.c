#include "export/otf2_mpi.h"

#include "trace/communication.h"

struct collective {
    const char *name;
    OTF2_CollectiveOp operation;
    OTF2_RegionRole role;
};

/* NULL for the collectives on files and windows, among others. */
static const struct collective *collective_of(const char *call)
{
#define X(name, role)                                                                              \
    {                                                                                              \
#name, OTF2_COLLECTIVE_OP_##name, OTF2_REGION_ROLE_##role                                  \
    }
    static const struct collective all[] = {
        X(BARRIER, BARRIER),
        X(BCAST, COLL_ONE2ALL),
        X(SCATTER, COLL_ONE2ALL),
        X(SCATTERV, COLL_ONE2ALL),
        X(GATHER, COLL_ALL2ONE),
        X(GATHERV, COLL_ALL2ONE),
        X(REDUCE, COLL_ALL2ONE),
        X(ALLGATHER, COLL_ALL2ALL),
        X(ALLGATHERV, COLL_ALL2ALL),
        X(ALLTOALL, COLL_ALL2ALL),
        X(ALLTOALLV, COLL_ALL2ALL),
        X(ALLTOALLW, COLL_ALL2ALL),
        X(ALLREDUCE, COLL_ALL2ALL),
        X(REDUCE_SCATTER, COLL_ALL2ALL),
        X(REDUCE_SCATTER_BLOCK, COLL_ALL2ALL),
        X(SCAN, COLL_OTHER),
        X(EXSCAN, COLL_OTHER),
    };
#undef X

    if (!call || !g_str_has_prefix(call, "MPI_"))
        return NULL;
    call += strlen(g_str_has_prefix(call, "MPI_I") ? "MPI_I" : "MPI_");
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (g_ascii_strcasecmp(call, all[i].name) == 0)
            return &all[i];
    return NULL;
}

OTF2_RegionRole otf2_mpi_role(const char *call)
{
    if (collective_of(call))
        return collective_of(call)->role;
    if (g_str_has_prefix(call, "MPI_File_"))
        return OTF2_REGION_ROLE_FILE_IO;
    if (g_str_has_prefix(call, "MPI_Win_"))
        return OTF2_REGION_ROLE_RMA;
    return g_regex_match_simple("send|recv|probe", call, G_REGEX_CASELESS, 0)
               ? OTF2_REGION_ROLE_POINT2POINT
               : OTF2_REGION_ROLE_FUNCTION;
}

static uint64_t request_key(const struct otf2_mpi *mpi, const struct span *transfer)
{
    const struct span *envelope = &mpi->envelope;
    const uint64_t key =
        key_mix(key_mix(envelope->envelope.communicator, envelope->envelope.peer_plus_one),
                envelope->envelope.tag);

    return key_mix(key_mix(key, transfer->transfer.number),
                   transfer->transfer.flags & (TRANSFER_SEND | TRANSFER_RECEIVE));
}

/* False if this location has not begun it. */
static bool take_request(struct otf2_mpi *mpi, const struct span *transfer,
                         struct otf2_request *request)
{
    g_autofree struct otf2_request *found =
        id_table_find(&mpi->requests, request_key(mpi, transfer));

    if (found) {
        id_table_remove(&mpi->requests, request_key(mpi, transfer));
        *request = *found;
    }
    return found != NULL;
}

static void keep_request(struct otf2_mpi *mpi, const struct span *transfer,
                         struct otf2_request request, OTF2_TimeStamp now)
{
    struct otf2_request *kept = g_new(struct otf2_request, 1);

    /* Only a cancelled message gives its number back. */
    if (take_request(mpi, transfer, kept))
        OTF2_EvtWriter_MpiRequestCancelled(mpi->writer, NULL, now, kept->id);
    *kept = request;
    id_table_insert(&mpi->requests, request_key(mpi, transfer), kept);
}

static void write_message(struct otf2_mpi *mpi, const struct span *transfer,
                          struct otf2_request request, OTF2_TimeStamp now)
{
    const bool sends = transfer->transfer.flags & TRANSFER_SEND;
    const bool begins = transfer->transfer.flags & TRANSFER_BEGINS;
    const bool ends = transfer->transfer.flags & TRANSFER_ENDS;
    const uint32_t tag = (uint32_t)mpi->envelope.envelope.tag;
    struct otf2_request begun = request;
    const bool was_begun = !begins && take_request(mpi, transfer, &begun);

    if (begins && ends) {
        (sends ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
            mpi->writer, NULL, now, request.peer, request.communicator, tag, request.bytes);
        return;
    }
    if (begins)
        keep_request(mpi, transfer, request, now);
    if (sends && begins)
        OTF2_EvtWriter_MpiIsend(mpi->writer, NULL, now, request.peer, request.communicator, tag,
                                request.bytes, request.id);
    if (sends && was_begun)
        OTF2_EvtWriter_MpiIsendComplete(mpi->writer, NULL, now, begun.id);
    if (!sends && !was_begun)
        OTF2_EvtWriter_MpiIrecvRequest(mpi->writer, NULL, now, request.id);
    if (!sends && ends)
        OTF2_EvtWriter_MpiIrecv(mpi->writer, NULL, now, request.peer, request.communicator, tag,
                                request.bytes, begun.id);
}

static void write_collective(struct otf2_mpi *mpi, const struct span *transfer,
                             struct otf2_request request, OTF2_TimeStamp now)
{
    const struct collective *collective = collective_of(mpi->call);

    if (!(transfer->transfer.flags & TRANSFER_BEGINS)) {
        if (take_request(mpi, transfer, &request))
            OTF2_EvtWriter_NonBlockingCollectiveComplete(mpi->writer, NULL, now, request.operation,
                                                         request.communicator, request.peer,
                                                         request.bytes, request.bytes, request.id);
        return;
    }
    if (!collective)
        return;
    request.operation = collective->operation;
    if (transfer->transfer.flags & TRANSFER_ENDS) {
        OTF2_EvtWriter_MpiCollectiveBegin(mpi->writer, NULL, now);
        mpi->collective = request;
    } else {
        keep_request(mpi, transfer, request, now);
        OTF2_EvtWriter_NonBlockingCollectiveRequest(mpi->writer, NULL, now, request.id);
    }
}

static void write_transfer(struct otf2_mpi *mpi, const struct span *transfer, OTF2_TimeStamp now)
{
    const uint64_t flags = transfer->transfer.flags;
    struct otf2_request request = {++mpi->request_count, .bytes = transfer->transfer.bytes};

    if (mpi->envelope.kind != KIND_ENVELOPE || flags & TRANSFER_PROBE ||
        !(flags & (TRANSFER_BEGINS | TRANSFER_ENDS)) ||
        !definitions_communicator(mpi->definitions, mpi->process, &mpi->envelope,
                                  &request.communicator, &request.peer))
        return;
    if (flags & TRANSFER_COLLECTIVE)
        write_collective(mpi, transfer, request, now);
    else if (request.peer != OTF2_UNDEFINED_UINT32)
        write_message(mpi, transfer, request, now);
}

void otf2_mpi_follow(struct otf2_mpi *mpi, enum edge edge, const struct span *span,
                     OTF2_TimeStamp now)
{
    const struct otf2_request *collective = &mpi->collective;

    if (span->kind == KIND_TRANSFER)
        write_transfer(mpi, span, now);
    mpi->envelope = *span;
    if (span->kind != KIND_MPI)
        return;
    mpi->call = trace_site(mpi->process->run->trace, span->site)->call;
    if (edge == EDGE_END && collective->id)
        OTF2_EvtWriter_MpiCollectiveEnd(mpi->writer, NULL, now, collective->operation,
                                        collective->communicator, collective->peer,
                                        collective->bytes, collective->bytes);
    mpi->collective.id = 0;
}

void otf2_mpi_clear(struct otf2_mpi *mpi)
{
    id_table_clear(&mpi->requests, g_free);
}
