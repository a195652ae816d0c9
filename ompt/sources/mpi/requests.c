/* Linear probing, which keeps entries with one handle in the order of their coming. */
#include "sources/mpi/requests.h"

#include <sys/mman.h>

#include "format/span.h"
#include "guest/guest.h"
#include "sources/mpi/lock.h"

enum { FIRST_ROOM = 256, MOST_ROOM = 1 << 21 };

static struct {
    struct request *slots;
    size_t room;
    size_t count;
} pending;

static size_t home_of(word handle)
{
    return (handle * UINT64_C(0x9e3779b97f4a7c15) >> 40) & (pending.room - 1);
}

static size_t next_slot(size_t at)
{
    return (at + 1) & (pending.room - 1);
}

ALWAYS_INLINE struct request *find(word handle)
{
    if (pending.count == 0)
        return NULL;
    for (size_t at = home_of(handle); pending.slots[at].handle; at = next_slot(at))
        if (pending.slots[at].handle == handle)
            return &pending.slots[at];
    return NULL;
}

static void insert(const struct request *request)
{
    size_t at = home_of(request->handle);

    while (pending.slots[at].handle)
        at = next_slot(at);
    pending.slots[at] = *request;
}

static COLD bool grow(void)
{
    struct request *old = pending.slots;
    const size_t old_room = pending.room;
    const size_t room = old_room ? 2 * old_room : FIRST_ROOM;
    struct request *slots = room <= MOST_ROOM ? guest_map(room * sizeof *slots) : NULL;

    if (!slots)
        return false;
    pending.slots = slots;
    pending.room = room;
    for (size_t i = 0; i < old_room; i++)
        if (old[i].handle)
            insert(&old[i]);
    if (old)
        munmap(old, old_room * sizeof *old);
    return true;
}

static void remove_at(size_t hole)
{
    const size_t mask = pending.room - 1;

    for (size_t at = next_slot(hole); pending.slots[at].handle; at = next_slot(at)) {
        if (((at - home_of(pending.slots[at].handle)) & mask) >= ((at - hole) & mask)) {
            pending.slots[hole] = pending.slots[at];
            hole = at;
        }
    }
    pending.slots[hole].handle = 0;
    pending.count--;
}

bool requests_add(const struct request *request)
{
    tables_enter();
    const struct request *twin = find(request->handle);
    const bool is_shared = twin && !request->is_persistent &&
                           twin->transfer.flags & request->transfer.flags & TRANSFER_SEND;
    const bool is_kept =
        request->handle && !is_shared && (2 * pending.count < pending.room || grow());

    if (is_kept) {
        insert(request);
        pending.count++;
    }
    tables_leave();
    return is_kept;
}

bool requests_take(word handle, enum request_fate fate, struct request *request)
{
    tables_enter();
    struct request *found = find(handle);

    if (found) {
        *request = *found;
        if (fate == REQUEST_COMPLETE && found->is_persistent)
            found->is_active = found->is_cancelled = false;
        else if (fate != REQUEST_KEEP)
            remove_at((size_t)(found - pending.slots));
    }
    tables_leave();
    return found != NULL;
}

void requests_update(const struct request *request)
{
    tables_enter();
    struct request *found = find(request->handle);

    if (found)
        *found = *request;
    tables_leave();
}
