/* What each pending request stands for, so that the call that completes it can say. */
#pragma once

#include "sources/mpi/communicators.h"

struct transfer {
    struct envelope envelope;
    uint64_t number;
    uint64_t bytes;
    uint8_t flags; /* what it is: neither TRANSFER_BEGINS nor TRANSFER_ENDS */
};

struct request {
    word handle;
    struct transfer transfer;
    const struct group *wildcard_in; /* of a receive whose status will tell the envelope */
    bool is_persistent;
    bool is_active;
    bool is_cancelled;
};

/*
 * False if it is not kept. Sends that are complete at once all get one handle, which is kept once.
 * Otherwise a handle may be there twice, if MPI has reused it before another thread could take it.
 */
bool requests_add(const struct request *request);

enum request_fate { REQUEST_KEEP, REQUEST_COMPLETE, REQUEST_FREE };

/* Copies the oldest with the handle. A persistent one that completes stays, inactive. */
bool requests_take(word handle, enum request_fate fate, struct request *request);
/* Replaces the oldest with its handle. */
void requests_update(const struct request *request);
