/* The members of communicators, as ranks in MPI_COMM_WORLD. Each list is kept, and described, once.
 */
#pragma once

#include "sources/mpi/library.h"

struct group {
    uint64_t hash;
    uint32_t id;
    int size;
    int first_peer; /* an intercommunicator has both its groups here, and names the remote one */
    int peers;
    uint64_t creations;   /* of communicators without a parent */
    uint64_t collectives; /* on those whose creation was not seen */
    int ranks[];          /* negative for a process of another world */
};

/* After MPI_Init. These give NULL if MPI, or the memory, fails. */
struct group *groups_start(void);
struct group *group_of(word communicator);

/* 0 for a wildcard, MPI_PROC_NULL or MPI_ROOT. */
ALWAYS_INLINE uint32_t group_peer_plus_one(const struct group *group, int peer)
{
    const int rank = peer >= 0 && peer < group->peers ? group->ranks[group->first_peer + peer] : -1;

    return rank < 0 ? 0 : (uint32_t)rank + 1;
}

ALWAYS_INLINE bool group_is_inter(const struct group *group)
{
    return group->peers < group->size;
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash * UINT64_C(0xbf58476d1ce4e5b9) + value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}
