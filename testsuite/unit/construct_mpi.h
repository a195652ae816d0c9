/* MPI calls on thread 0 of a constructed trace, as the recorder writes them. */
#pragma once

#include "construct.h"

/* A communicator with the members `first`, `first + step` and so on, `rank` among them. */
void construct_group(struct construction *c, uint32_t group, int rank, int first, int step,
                     int size);
/* States the capabilities, and MPI_COMM_WORLD. */
void construct_world(struct construction *c, int rank, int ranks);
/* In /src/app.c. */
uint32_t construct_call_site(struct construction *c, unsigned line, const char *call);

/* `flags` are those of enum transfer_flag. */
void construct_transfer(struct construction *c, int64_t at_ns, uint64_t communicator, int peer,
                        unsigned flags, uint64_t number);
/* A whole call for one message or collective of MPI_COMM_WORLD. A `peer` of -1 is none. */
void construct_call(struct construction *c, uint32_t site, struct interval time, int peer,
                    unsigned flags, uint64_t number);
/* Likewise an MPI_Allreduce, which is noted as a meeting too. */
void construct_meeting(struct construction *c, uint32_t site, struct interval time,
                       uint64_t number);

enum {
    WHOLE_SEND = TRANSFER_SEND | TRANSFER_BEGINS | TRANSFER_ENDS,
    WHOLE_RECEIVE = TRANSFER_RECEIVE | TRANSFER_BEGINS | TRANSFER_ENDS,
    WHOLE_COLLECTIVE = TRANSFER_COLLECTIVE | TRANSFER_BEGINS | TRANSFER_ENDS,
    WHOLE_MEETING = WHOLE_COLLECTIVE | TRANSFER_MEETING,
};
