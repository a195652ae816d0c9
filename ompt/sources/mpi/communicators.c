#include "sources/mpi/communicators.h"

#include <errno.h>

#include "format/span.h"
#include "guest/guest.h"
#include "guest/table.h"
#include "sources/mpi/lock.h"

enum {
    BATCH = 1024,
    THREAD_MULTIPLE_AT_LEAST = 3,
    /* Tags that are this far apart share a count, since some programs never use one twice. */
    TAG_CLASSES = 1021,
    MOST_COUNTS = 1 << 20,
    MEETING_DIGITS = 5,
    MOST_MEETINGS = 512,
};

struct tables_lock tables_lock;

static struct table by_handle;
static struct table message_counts;
static struct communicator world;

bool communicators_start(void)
{
    int level = THREAD_MULTIPLE_AT_LEAST;

    library.Query_thread(&level);
    tables_lock.is_needed = level >= THREAD_MULTIPLE_AT_LEAST;
    world = (struct communicator){WORLD_COMMUNICATOR, groups_start(), &world.own_collectives};
    return world.group && table_init(&by_handle) && table_init(&message_counts);
}

static struct communicator *allocate(void)
{
    static struct communicator *batch;
    static size_t left;

    if (left == 0 && (batch = guest_map(BATCH * sizeof *batch)))
        left = BATCH;
    return left > 0 ? &batch[--left] : NULL;
}

/* The caller holds the lock. */
static struct communicator *remember(word handle, enum handle_type type, struct group *group,
                                     uint64_t origin)
{
    struct communicator *entry = (struct communicator *)table_get(&by_handle, handle, type);
    const uint64_t instance = hash_mix(group->hash, origin) >> 32 | 1;

    if (!entry && (entry = allocate()))
        table_put(&by_handle, handle, type, (uintptr_t)entry);
    if (entry)
        *entry = (struct communicator){instance << 32 | group->id, group,
                                       origin ? &entry->own_collectives : &group->collectives};
    return entry;
}

void communicator_add(word handle, enum handle_type type, struct group *group, uint64_t origin)
{
    tables_enter();
    remember(handle, type, group, origin ? origin : ++group->creations);
    tables_leave();
}

/* Such as MPI_COMM_SELF. All of these with the same members pass for one. */
static COLD struct communicator *discover(word handle)
{
    const int saved_errno = errno;
    struct group *group = group_of(handle);

    tables_enter();
    struct communicator *entry = group ? remember(handle, HANDLE_COMMUNICATOR, group, 0) : NULL;
    tables_leave();
    errno = saved_errno;
    return entry;
}

struct communicator *communicator_find(word handle, enum handle_type type)
{
    if (handle == library.abi.world)
        return &world;
    if (handle == 0 || handle == library.abi.null_communicator)
        return NULL;
    tables_enter();
    struct communicator *entry = (struct communicator *)table_get(&by_handle, handle, type);
    tables_leave();

    if (LIKELY(entry && entry->group))
        return entry;
    return type == HANDLE_COMMUNICATOR ? discover(handle) : NULL;
}

/* MPI has the program order the collectives on one communicator, but a count may be shared. */
uint64_t communicator_count_collective(struct communicator *communicator)
{
    tables_enter();
    const uint64_t number = ++*communicator->collectives;
    tables_leave();
    return number;
}

/* Those whose count has few binary digits: 16 each time that it doubles. */
bool communicator_count_meeting(struct communicator *communicator)
{
    static atomic_uint noted_elsewhere;
    const uint64_t count = ++communicator->meetings;

    return count >> __builtin_ctzll(count) < 1 << MEETING_DIGITS &&
           (communicator == &world || (noted_elsewhere < MOST_MEETINGS && ++noted_elsewhere));
}

uint64_t messages_count(struct envelope envelope, bool is_sent, int step)
{
    const uint64_t way =
        ((uint64_t)envelope.peer_plus_one * TAG_CLASSES + (unsigned)envelope.tag % TAG_CLASSES) *
            2 +
        is_sent;
    uint64_t count = 0;

    tables_enter();
    struct table_entry *entry = table_probe(&message_counts, envelope.communicator, way);

    if (LIKELY(entry->key)) {
        count = entry->value += (uint64_t)(int64_t)step;
    } else if (step >= 0 && message_counts.count < MOST_COUNTS) {
        table_put(&message_counts, envelope.communicator, way, (uint64_t)step);
        count = table_get(&message_counts, envelope.communicator, way);
    }
    tables_leave();
    return count;
}
