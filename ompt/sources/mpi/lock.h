/* Guards the source's tables. It costs nothing unless threads may call MPI at once. */
#pragma once

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "format/compiler.h"

struct tables_lock {
    bool is_needed;
    atomic_bool is_held;
};

extern struct tables_lock tables_lock __attribute__((visibility("hidden")));

/* Never held across a call into MPI. */
ALWAYS_INLINE void tables_enter(void)
{
    if (tables_lock.is_needed)
        while (atomic_exchange_explicit(&tables_lock.is_held, true, memory_order_acquire))
            sched_yield();
}

ALWAYS_INLINE void tables_leave(void)
{
    atomic_store_explicit(&tables_lock.is_held, false, memory_order_release);
}
