/* Finds the user's line for an event, though the runtime gives no address or one of its own. */
#pragma once

#include "record.h"
#include "sites.h"

void places_init(void);

/* 0 unless the thread was here lately; always 0 for the runtime's addresses, and with --stacks. */
ALWAYS_INLINE uint32_t place_if_recent(struct thread *thread, const void *address,
                                       enum site_type type)
{
    const struct recent_site *recent = thread_recent_site(thread, address, type);

    return LIKELY(recent->address == address) ? recent->site : 0;
}

uint32_t place_search(struct thread *thread, const void *address, enum site_type type);

ALWAYS_INLINE uint32_t place_of(struct thread *thread, const void *address, enum site_type type)
{
    const uint32_t site = place_if_recent(thread, address, type);

    return LIKELY(site) ? site : place_search(thread, address, type);
}

void place_search_and_begin(struct thread *thread, enum kind kind, const void *address,
                            uint64_t argument);

/* `record_begin` at the call that returns to `address`. */
ALWAYS_INLINE void place_begin(struct thread *thread, enum kind kind, const void *address,
                               uint64_t argument)
{
    const uint32_t site = place_if_recent(thread, address, SITE_CALL);

    if (LIKELY(site))
        record_begin(thread, kind, site, ARGUMENTS(argument));
    else
        place_search_and_begin(thread, kind, address, argument);
}

/* The site of the task or region that the thread is running. */
uint32_t place_around(const struct thread *thread);

struct runtime_call {
    const void *caller; /* the return address in the program; NULL if the stack has none */
    const void *entry;  /* an address in the function of the runtime that it called */
};

struct runtime_call place_unwind(const struct thread *thread);
