/*
 * Names communicators, collectives and messages alike on every rank, without sending anything.
 * Handles will not do: they differ between ranks, and come round again. So a communicator's id is a
 * hash of its members and of the collective that created it, and each end counts for itself.
 */
#pragma once

#include "sources/mpi/functions.h"
#include "sources/mpi/groups.h"

/* Or a window, or a file. */
struct communicator {
    uint64_t id;
    struct group *group; /* NULL once freed */
    uint64_t *collectives;
    uint64_t own_collectives;
    uint64_t meetings;
};

/* After MPI_Init. */
bool communicators_start(void);

/* NULL if it is unknown. The result is never unmapped, but is reused once the handle is freed. */
struct communicator *communicator_find(word handle, enum handle_type type);
/* `origin` tells it from others with the same members; 0 if no parent's collective does. */
void communicator_add(word handle, enum handle_type type, struct group *group, uint64_t origin);

uint64_t communicator_count_collective(struct communicator *communicator);
/* Whether the members note the times of the one that this counts. */
bool communicator_count_meeting(struct communicator *communicator);

struct envelope {
    uint64_t communicator;
    uint32_t peer_plus_one;
    int tag;
};

/* Adds `step` to the count of messages that way, and returns it; 0 if it cannot be kept. */
uint64_t messages_count(struct envelope envelope, bool is_sent, int step);
