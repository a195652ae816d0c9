#include "construct_mpi.h"

#include "format/members.h"

void construct_group(struct construction *c, uint32_t group, int rank, int first, int step,
                     int size)
{
    uint8_t bytes[64];
    struct codec out = codec_writer(bytes, sizeof bytes);
    g_autofree int *members = g_new(int, size);

    for (int i = 0; i < size; i++)
        members[i] = first + i * step;
    members_write(&out, members, (size_t)size);
    trace_writer_describe(
        c->writer, &(struct metadata){CHUNK_GROUP, .group = {group,
                                                             (uint64_t)size,
                                                             (uint64_t)((rank - first) / step),
                                                             {bytes, out.used}}});
}

void construct_world(struct construction *c, int rank, int ranks)
{
    trace_writer_describe(
        c->writer,
        &(struct metadata){CHUNK_ATTRIBUTE, .attribute = {ATTRIBUTE_CAPABILITIES,
                                                          "static-loops mpi-calls mpi-transfers"}});
    construct_group(c, WORLD_GROUP, rank, 0, 1, ranks);
}

uint32_t construct_call_site(struct construction *c, unsigned line, const char *call)
{
    const uint32_t id = construct_site(c, "/src/app.c", line, "main");

    trace_writer_describe(c->writer,
                          &(struct metadata){CHUNK_SITE, .site = {id, .type = SITE_CALL,
                                                                  .address = id, .name = call}});
    return id;
}

void construct_transfer(struct construction *c, int64_t at_ns, uint64_t communicator, int peer,
                        unsigned flags, uint64_t number)
{
    RECORD(c, 0, at_ns, EDGE_INSTANT, KIND_ENVELOPE, 0, communicator, (uint64_t)(peer + 1));
    RECORD(c, 0, at_ns, EDGE_INSTANT, KIND_TRANSFER, 0, number, flags, 8);
}

void construct_call(struct construction *c, uint32_t site, struct interval time, int peer,
                    unsigned flags, uint64_t number)
{
    const bool is_told_first = flags & TRANSFER_BEGINS && flags != WHOLE_RECEIVE;

    RECORD(c, 0, time.start_ns, EDGE_BEGIN, KIND_MPI, site, WORLD_COMMUNICATOR,
           (uint64_t)(peer + 1), flags & TRANSFER_COLLECTIVE ? number : 0);
    if (flags)
        construct_transfer(c, is_told_first ? time.start_ns : time.end_ns, WORLD_COMMUNICATOR, peer,
                           flags, number);
    END(c, 0, time.end_ns, KIND_MPI);
}

void construct_meeting(struct construction *c, uint32_t site, struct interval time, uint64_t number)
{
    construct_call(c, site, time, -1, WHOLE_MEETING, number);
    trace_writer_describe(
        c->writer, &(struct metadata){CHUNK_MEETING, .meeting = {WORLD_COMMUNICATOR, number,
                                                                 time.start_ns, time.end_ns}});
}
