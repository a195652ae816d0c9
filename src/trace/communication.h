/* What a process says of its place in an MPI job. */
#pragma once

#include "trace/trace.h"

struct communication {
    int rank; /* in MPI_COMM_WORLD, whatever the launcher said */
    int ranks;
    unsigned generation; /* how many MPI programs its rank had run before, in the same launch */
    GHashTable *groups;  /* id -> struct group_chunk */
    GArray *meetings;    /* struct meeting_chunk, in clock units */
};

/* Takes a group or a meeting. */
void communication_take(struct process *process, const struct metadata *metadata);
/* After the last: drops it if it lacks the world. */
void communication_finish(struct process *process);
void communication_free(struct communication *communication);

/* 0 if unknown. */
unsigned communicator_size(const struct process *process, uint64_t communicator);
/* The world ranks of its members, as int, in its own order; NULL if unknown. */
GArray *communicator_members(const struct process *process, uint64_t communicator);

/* Mixes the parts of what identifies a message or a collective into one number. */
static inline uint64_t key_mix(uint64_t key, uint64_t part)
{
    key = (key ^ key >> 31) * UINT64_C(0xbf58476d1ce4e5b9) + part;
    return (key ^ key >> 29) * UINT64_C(0x94d049bb133111eb);
}

/* The same on every member. */
static inline uint64_t collective_key(const struct process *process, uint64_t communicator,
                                      uint64_t number)
{
    return key_mix(key_mix(process->communication->generation + 1, communicator), number);
}
