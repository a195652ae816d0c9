#include "events/mutexes.h"

#include "events/places.h"

/* Each lock held makes the others slower to find, so any more are only counted. */
enum { MOST_LOCKS_TIMED = 128 };

/* In the live state only, so that a death while waiting shows. It is recorded once granted. */
static void request_lock(struct thread *thread, ompt_wait_id_t mutex, const void *address)
{
    struct live_request *request = &thread->slot->request;

    mutexes_withdraw_request(thread);
    request->site = place_of(thread, address, SITE_CALL);
    request->mutex = mutex;
    request->time = record_now(thread);
    if (!record_is_paused())
        atomic_store_explicit(&request->position_plus_one,
                              thread->block_position + thread->writer.count + 1,
                              memory_order_release);
}

static int find_lock(const struct thread *thread, ompt_wait_id_t mutex)
{
    for (int i = thread->constructs.held_locks > 0 ? thread->open.depth - 1 : -1; i >= 0; i--)
        if (thread->open.spans[i].kind == KIND_LOCK && thread->open.spans[i].mutex.id == mutex)
            return i;
    return NO_SPAN;
}

static NEVER_INLINE void release_lock(struct thread *thread, ompt_wait_id_t mutex, int64_t time)
{
    const int depth = find_lock(thread, mutex);

    if (depth == NO_SPAN)
        return;
    thread->constructs.held_locks--;
    record_end(thread, KIND_LOCK, depth, time, 0);
}

ALWAYS_INLINE void grant(struct thread *thread, enum kind kind)
{
    const struct span *top = record_top(thread);

    if (LIKELY(top->kind == kind && top->mutex.acquired == NOT_ACQUIRED))
        record_acquired(thread, kind);
}

static NEVER_INLINE void grant_lock(struct thread *thread, ompt_wait_id_t mutex,
                                    const void *address)
{
    const struct live_request *request = &thread->slot->request;
    const bool was_requested =
        request->mutex == mutex &&
        request->position_plus_one == thread->block_position + thread->writer.count + 1;
    const int64_t time = was_requested ? request->time : NOW;
    const uint32_t site =
        was_requested ? (uint32_t)request->site : place_of(thread, address, SITE_CALL);

    /* If it still seems held here, another thread released it: an untied task can do that. */
    release_lock(thread, mutex, time);
    if (UNLIKELY(thread->constructs.held_locks == MOST_LOCKS_TIMED)) {
        record_instant(thread, KIND_LOCK, NOW, site, ARGUMENTS(mutex));
        return;
    }
    thread->constructs.held_locks++;
    record_begin_noted(thread, KIND_LOCK, time, site, ARGUMENTS(mutex), 0, 0);
    grant(thread, KIND_LOCK);
}

static NEVER_INLINE void request(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *address)
{
    struct thread *thread = kind == ompt_mutex_atomic ? NULL : thread_self(ROLE_INITIAL);

    if (!thread)
        return;
    if (kind == ompt_mutex_critical || kind == ompt_mutex_ordered)
        place_begin(thread, kind == ompt_mutex_critical ? KIND_CRITICAL : KIND_ORDERED, address,
                    mutex);
    else if (kind == ompt_mutex_lock || kind == ompt_mutex_nest_lock)
        request_lock(thread, mutex, address);
}

static void on_acquire(ompt_mutex_t kind, unsigned int hint, unsigned int implementation,
                       ompt_wait_id_t mutex, const void *address)
{
    struct thread *thread = thread_if_known();

    (void)hint;
    (void)implementation;
    if (LIKELY(thread && kind == ompt_mutex_critical))
        place_begin(thread, KIND_CRITICAL, address, mutex);
    else
        request(kind, mutex, address);
}

static void on_acquired(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *address)
{
    struct thread *thread = thread_if_known();

    if (!thread)
        return;
    if (LIKELY(kind == ompt_mutex_critical))
        grant(thread, KIND_CRITICAL);
    else if (kind == ompt_mutex_ordered)
        grant(thread, KIND_ORDERED);
    else if (kind <= ompt_mutex_test_nest_lock)
        grant_lock(thread, mutex, address);
}

void mutexes_released(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *address)
{
    struct thread *thread = thread_if_known();

    (void)address;
    if (!thread)
        return;
    if (LIKELY(kind == ompt_mutex_critical))
        record_end_if_open(thread, KIND_CRITICAL);
    else if (kind == ompt_mutex_ordered)
        record_end_if_open(thread, KIND_ORDERED);
    else if (kind <= ompt_mutex_test_nest_lock)
        release_lock(thread, mutex, NOW);
}

/* The owner of a nestable lock sets it again, or undoes that. */
static void on_nest_lock(ompt_scope_endpoint_t endpoint, ompt_wait_id_t mutex, const void *address)
{
    struct thread *thread = thread_if_known();

    (void)mutex;
    (void)address;
    if (!thread)
        return;
    mutexes_withdraw_request(thread);
    thread->constructs.unset_was_inner = endpoint == ompt_scope_end;
}

void mutexes_listen(void)
{
    (void)LISTEN(ompt_callback_mutex_acquire, ompt_callback_mutex_acquire_t, on_acquire);
    (void)LISTEN(ompt_callback_mutex_acquired, ompt_callback_mutex_t, on_acquired);
    (void)LISTEN(ompt_callback_nest_lock, ompt_callback_nest_lock_t, on_nest_lock);
    mutex_hooks_install();
}
