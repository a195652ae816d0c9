#include "sources/mpi/groups.h"

#include <sys/mman.h>

#include "core/life_cycle.h"
#include "format/members.h"
#include "format/span.h"
#include "guest/table.h"
#include "sources/mpi/lock.h"

enum { MOST_GROUPS = 1 << 14 };

static struct table groups;
static bool has_world;

/* The ranks are followed by as many ints of scratch. */
static size_t bytes_for(int size)
{
    return sizeof(struct group) + 2 * (size_t)size * sizeof(int);
}

static struct group *group_new(int size)
{
    struct group *group = size > 0 && size <= MAX_RANKS ? guest_map(bytes_for(size)) : NULL;

    if (!group)
        return NULL;
    group->size = group->peers = size;
    for (int i = 0; i < size; i++)
        group->ranks[i] = group->ranks[size + i] = i;
    return group;
}

static void describe(const struct group *group, int own_place)
{
    struct codec out = codec_writer(guest_map(MAX_GROUP_BYTES), MAX_GROUP_BYTES);

    if (!out.out)
        return;
    members_write(&out, group->ranks, (size_t)group->size);
    recorder_describe(
        &(struct metadata){CHUNK_GROUP, .group = {group->id,
                                                  (uint64_t)group->size,
                                                  (uint64_t)own_place,
                                                  {out.out, out.failed ? 0 : out.used}}});
    munmap(out.out, MAX_GROUP_BYTES);
}

/* Takes the group, and returns the one with these members. */
static struct group *intern(struct group *group, int own_place)
{
    /* Where an intercommunicator's second group begins. */
    group->hash = (uint64_t)(group->first_peer ? group->first_peer : group->peers);
    for (int i = 0; i < group->size; i++)
        group->hash = hash_mix(group->hash, (uint64_t)group->ranks[i] + 1);
    group->hash |= UINT64_C(1) << 63;
    group->id = has_world ? (uint32_t)group->hash | (WORLD_GROUP + 1) : WORLD_GROUP;

    tables_enter();
    if (!table_get(&groups, group->hash, 0) && groups.count < MOST_GROUPS)
        table_put(&groups, group->hash, 0, (uintptr_t)group);
    struct group *known = (struct group *)table_get(&groups, group->hash, 0);
    tables_leave();

    if (known == group)
        describe(group, own_place);
    else
        munmap(group, bytes_for(group->size));
    return known;
}

struct group *groups_start(void)
{
    int rank = 0;
    int size = 0;

    if (library.Comm_rank(library.abi.world, &rank) ||
        library.Comm_size(library.abi.world, &size) || !table_init(&groups))
        return NULL;
    struct group *group = group_new(size);

    group = group ? intern(group, rank) : NULL;
    has_world = true;
    return group;
}

static bool translate(int (*get_group)(word, word *), word communicator, int count,
                      const int *identity, int *ranks)
{
    word group = 0;
    word everyone = 0;

    if (get_group(communicator, &group) || library.Comm_group(library.abi.world, &everyone))
        return false;
    const int failure = library.Group_translate_ranks(group, count, identity, everyone, ranks);

    library.Group_free(&group);
    library.Group_free(&everyone);
    return !failure;
}

/* Both sides of an intercommunicator must list it alike: the one with the lower leader is first. */
static bool fill(struct group *group, word communicator, int local, int *own_place)
{
    const int *identity = group->ranks + group->size;
    const int remote = group->size - local;
    int leaders[2] = {0};

    if (remote == 0)
        return translate(library.Comm_group, communicator, local, identity, group->ranks);
    if (!translate(library.Comm_group, communicator, 1, identity, &leaders[0]) ||
        !translate(library.Comm_remote_group, communicator, 1, identity, &leaders[1]))
        return false;
    const int first_local = leaders[0] < leaders[1] ? 0 : remote;

    group->first_peer = first_local ? 0 : local;
    group->peers = remote;
    *own_place += first_local;
    return translate(library.Comm_group, communicator, local, identity,
                     group->ranks + first_local) &&
           translate(library.Comm_remote_group, communicator, remote, identity,
                     group->ranks + group->first_peer);
}

struct group *group_of(word communicator)
{
    int is_inter = 0;
    int place = 0;
    int local = 0;
    int remote = 0;

    if (library.Comm_test_inter(communicator, &is_inter) ||
        library.Comm_rank(communicator, &place) || library.Comm_size(communicator, &local) ||
        (is_inter && library.Comm_remote_size(communicator, &remote)))
        return NULL;
    struct group *group = group_new(local + remote);

    if (group && fill(group, communicator, local, &place))
        return intern(group, place);
    if (group)
        munmap(group, bytes_for(group->size));
    return NULL;
}
