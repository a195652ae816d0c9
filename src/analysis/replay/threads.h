/*
 * A thread has state from when it is first asked for until it is retired, so memory follows the
 * threads that are alive.
 */
#pragma once

#include "analysis/replay/state.h"

struct thread *thread_new(struct replay *replay, unsigned lane);
/* For one that has ended. It stays until `threads_finish` if others may still need it. */
void thread_retire(struct replay *replay, unsigned lane);
/* Unwinds what a cancelled replay leaves open, so that everything is freed in the usual way. */
void threads_unwind(struct replay *replay);
void threads_finish(struct replay *replay);

ALWAYS_INLINE struct thread *thread_of(struct replay *replay, unsigned lane)
{
    return LIKELY(replay->threads[lane]) ? replay->threads[lane] : thread_new(replay, lane);
}
