/* Ends a thread's blocks: compresses and stores them or, past a limit, slices and adds them up. */
#pragma once

#include "core/flush_schedule.h"
#include "core/thread.h"

struct workspace *workspace_new(void);

/* Starts the first block of a new lane. */
void blocks_start(struct thread *thread);
/* How many more records are sure to fit. */
size_t blocks_room(const struct thread *thread);
/* On a beat: makes the next record the last of its block, if other threads are flushing too. */
void blocks_keep_schedule(struct thread *thread, int64_t due, int64_t now);
/* Ends the block and starts the next. */
void blocks_flush(struct thread *thread);

/* Write the chunks that finish a lane. The caller keeps the thread from flushing. */
enum outcome blocks_seal(struct thread *thread);
/* Gives up the timeline's end, and then the totals, if that is what it takes. */
enum outcome blocks_seal_at_exit(struct thread *thread, struct closing *closing);
/* Frees the slot of a sealed thread, and the memory behind its buffers. */
void blocks_release(struct thread *thread);

/* At exit, before the lanes are sealed. */
enum outcome blocks_close_storage(struct thread *any);
