#include "trace/communication.h"

#include "format/members.h"
#include "trace/store.h"

static const struct group_chunk *group_of(const struct process *process, uint64_t communicator)
{
    return process->communication ? g_hash_table_lookup(process->communication->groups,
                                                        GUINT_TO_POINTER((uint32_t)communicator))
                                  : NULL;
}

void communication_take(struct process *process, const struct metadata *metadata)
{
    if (!process->communication) {
        process->communication = g_new0(struct communication, 1);
        process->communication->groups = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        process->communication->meetings = g_array_new(FALSE, FALSE, sizeof(struct meeting_chunk));
    }
    if (metadata->type == CHUNK_MEETING) {
        g_array_append_vals(process->communication->meetings, &metadata->meeting, 1);
        return;
    }
    struct group_chunk *group = g_new(struct group_chunk, 1);

    *group = metadata->group;
    group->members.data = (const uint8_t *)g_string_chunk_insert_len(
        process->store->texts, (const char *)group->members.data, (gssize)group->members.size);
    g_hash_table_insert(process->communication->groups, GUINT_TO_POINTER(group->group), group);
}

void communication_finish(struct process *process)
{
    const struct group_chunk *world = group_of(process, WORLD_COMMUNICATOR);

    if (!world) {
        g_clear_pointer(&process->communication, communication_free);
        process->capabilities &= ~CAPABILITY_BIT(MPI_TRANSFERS);
        return;
    }
    process->communication->rank = (int)world->own_place;
    process->communication->ranks = (int)world->size;
}

void communication_free(struct communication *communication)
{
    g_hash_table_unref(communication->groups);
    g_array_unref(communication->meetings);
    g_free(communication);
}

unsigned communicator_size(const struct process *process, uint64_t communicator)
{
    const struct group_chunk *group = group_of(process, communicator);

    return group ? (unsigned)group->size : 0;
}

GArray *communicator_members(const struct process *process, uint64_t communicator)
{
    const struct group_chunk *group = group_of(process, communicator);
    GArray *members = g_array_new(FALSE, FALSE, sizeof(int));

    g_array_set_size(members, group ? (unsigned)group->size : 0);
    if (!group || !members_read(group->members, (int *)members->data, members->len))
        g_clear_pointer(&members, g_array_unref);
    return members;
}
