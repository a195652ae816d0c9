/*
 * Numbers the places in the code and the named regions, so that a record needs a byte for one.
 * Each thread remembers the numbers it has used; only a new one takes the lock.
 */
#pragma once

#include "core/thread.h"

/* The name of a region or mark. Never freed, and good across a fork. */
struct omptlog_definition {
    const char *name;
    const char *device;
};

struct site_watch {
    /* Some site lies in a library, which might be unloaded and another put at its address. */
    _Alignas(CACHE_LINE_BYTES) atomic_bool is_needed;
    _Atomic uint64_t unloads;
};

extern struct site_watch site_watch __attribute__((visibility("hidden")));

bool sites_init(void);

ALWAYS_INLINE uint64_t site_qualifier(uint32_t parent, enum site_type type)
{
    return (uint64_t)parent << 3 | type;
}

/* 0 if the thread has not used this site yet. `place` is a return address or a definition. */
ALWAYS_INLINE uint32_t site_if_known(const struct thread *thread, const void *place,
                                     uint32_t parent, enum site_type type)
{
    return (uint32_t)table_get(&thread->sites, (uintptr_t)place, site_qualifier(parent, type));
}

/* 0 if there is no room for more. */
COLD uint32_t site_learn(struct thread *thread, const void *place, uint32_t parent,
                         enum site_type type);

/* The place is the outlined `body`; `address` is where one call that hands it over returns. */
COLD uint32_t site_learn_body(struct thread *thread, const void *body, const void *address,
                              uint32_t parent, enum site_type type);

ALWAYS_INLINE uint32_t site_of(struct thread *thread, const void *place, uint32_t parent,
                               enum site_type type)
{
    const uint32_t site = site_if_known(thread, place, parent, type);

    return LIKELY(site) ? site : site_learn(thread, place, parent, type);
}

/* `function` is a constant text, or NULL. It sets apart the calls through one pointer. */
ALWAYS_INLINE uint64_t site_call_qualifier(uint32_t parent, enum site_type type,
                                           const char *function)
{
    return site_qualifier(parent, type) ^ (uintptr_t)function << 24;
}

COLD uint32_t site_learn_call(struct thread *thread, const void *address, uint32_t parent,
                              const char *function);

/* Of a call to MPI. */
ALWAYS_INLINE uint32_t site_of_mpi_call(struct thread *thread, const void *address, uint32_t parent,
                                        const char *function)
{
    const uint32_t site = (uint32_t)table_get(&thread->sites, (uintptr_t)address,
                                              site_call_qualifier(parent, SITE_CALL, function));

    return LIKELY(site) ? site : site_learn_call(thread, address, parent, function);
}

/* Texts of at most MAX_NAME_BYTES count. NULL if there is no room for more. */
const struct omptlog_definition *site_define(struct thread *thread, const char *name,
                                             const char *device);

ALWAYS_INLINE bool sites_may_be_unloaded(void)
{
    return atomic_load_explicit(&site_watch.is_needed, memory_order_relaxed);
}

void sites_look_for_unloads(void);

/* As a thread enters a region: forgets the addresses it knew if a library has gone since. */
ALWAYS_INLINE void sites_revalidate(struct thread *thread)
{
    const uint64_t unloads = atomic_load_explicit(&site_watch.unloads, memory_order_relaxed);

    if (UNLIKELY(thread->sites_epoch != unloads)) {
        thread->sites_epoch = unloads;
        table_clear(&thread->sites);
        memset(thread->recent_sites, 0, sizeof thread->recent_sites);
    }
}
