/* Writes the chunks that finish a lane. The caller keeps the thread from flushing. */
#pragma once

#include "core/thread.h"

enum outcome seal_ended_thread(struct thread *thread);
/* Frees the slot of a sealed thread, and the memory behind its buffers. */
void seal_release(struct thread *thread);

/* At exit, before the lanes are sealed: brings all their blocks into the trace. */
enum outcome seal_storage(struct thread *any);
/* Gives up the timeline's end, and then the totals, if that is what it takes. */
enum outcome seal_at_exit(struct thread *thread, struct closing *closing);
