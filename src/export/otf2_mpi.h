/* The MPI events of one location, from the envelopes and transfers in its calls. */
#pragma once

#include "base/id_table.h"
#include "export/otf2_definitions.h"

struct otf2_mpi {
    const struct process *process;
    struct definitions *definitions;
    OTF2_EvtWriter *writer;

    /* The rest starts as 0. */
    struct span envelope;
    struct id_table requests; /* by what they stand for: struct otf2_request */
    uint64_t request_count;
    struct otf2_request {
        uint64_t id;
        OTF2_CollectiveOp operation;
        OTF2_CommRef communicator;
        uint32_t peer;
        uint64_t bytes;
    } collective; /* the blocking one that has begun, if its id is not 0 */
    const char *call;
};

/* Takes every edge of an MPI span, an envelope or a transfer, before it is written as a slice. */
void otf2_mpi_follow(struct otf2_mpi *mpi, enum edge edge, const struct span *span,
                     OTF2_TimeStamp now);
void otf2_mpi_clear(struct otf2_mpi *mpi);
OTF2_RegionRole otf2_mpi_role(const char *call);
