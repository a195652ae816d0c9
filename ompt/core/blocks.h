/* Ends a thread's blocks: compresses and stores them or, past a limit, slices and adds them up. */
#pragma once

#include "core/flush_schedule.h"
#include "core/thread.h"

/* Starts the first block of a new lane. */
void blocks_start(struct thread *thread);
/* How many more records are sure to fit. */
size_t blocks_room(const struct thread *thread);
/* On a beat: makes the next record the last of its block, if other threads are flushing too. */
void blocks_keep_schedule(struct thread *thread, int64_t due, int64_t now);
/* Ends the block and starts the next. */
void blocks_flush(struct thread *thread);
