/* Finds the user's line for an event, though the runtime gives no address or one of its own. */
#pragma once

#include "record.h"
#include "sites.h"

void places_init(void);

COLD uint32_t place_search(struct thread *thread, const void *address, enum site_type type);

ALWAYS_INLINE uint32_t place_of(struct thread *thread, const void *address, enum site_type type)
{
    const uint32_t site = site_if_known(thread, address, thread->constructs.context, type);

    return LIKELY(site) ? site : place_search(thread, address, type);
}

uint32_t place_with_callers(struct thread *thread, const void *address, enum site_type type);

/* For a region or task, whose callers --stacks records. */
ALWAYS_INLINE uint32_t place_of_body(struct thread *thread, const void *address,
                                     enum site_type type)
{
    return UNLIKELY(recorder.wants_stacks) ? place_with_callers(thread, address, type)
                                           : place_of(thread, address, type);
}

/* The site of the task or region that the thread is running. */
uint32_t place_around(const struct thread *thread);

struct runtime_call {
    const void *caller; /* the return address in the program; NULL if the stack has none */
    const void *entry;  /* an address in the function of the runtime that it called */
};

struct runtime_call place_unwind(const struct thread *thread);
