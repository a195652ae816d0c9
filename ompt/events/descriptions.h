/*
 * The ring of `struct live_region` in which a thread describes its regions to their workers. One
 * stays in use while its region is open, and while it is the last that some worker took part in.
 */
#pragma once

#include "thread.h"

/* Noted on an open FORK. NULL once its team has proved to be of one. */
ALWAYS_INLINE struct live_region *description_of(const struct span *fork)
{
    return (struct live_region *)fork->argument[1];
}

ALWAYS_INLINE bool descriptions_are_at_hand(const struct thread *thread)
{
    return thread->descriptions.next != thread->descriptions.end;
}

void descriptions_find_more(struct thread *thread);
/* Once for each thread that ever joins another's region. */
void descriptions_note_worker(void);

/* One must be at hand. */
ALWAYS_INLINE struct live_region *descriptions_take(struct thread *thread)
{
    return thread->descriptions.next++;
}

ALWAYS_INLINE void prefetch_to_write(const void *address)
{
#if defined(__x86_64__)
    /* Without a flag of its own, the builtin would only fetch it for reading. */
    __asm__("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

/* Once the workers have arrived: takes back from their caches what the thread is about to write. */
ALWAYS_INLINE void descriptions_reclaim(const struct thread *thread)
{
    if (!thread->descriptions.next)
        return;
    prefetch_to_write(thread->descriptions.next - 1);
    prefetch_to_write(thread->descriptions.next);
}
