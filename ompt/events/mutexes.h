/* Critical sections, locks and `ordered`. */
#pragma once

#include "events/runtime.h"
#include "thread.h"

void mutexes_released(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *address);

/* The thread has not come to wait for a lock after all. */
static inline void mutexes_withdraw_request(struct thread *thread)
{
    atomic_store_explicit(&thread->slot->request.position_plus_one, 0, memory_order_relaxed);
}

/* Sees to it that releases and failed tests are learnt of, safely, on any runtime. */
void mutex_hooks_install(void);
