/* Ends a thread's blocks: compresses and stores them or, past a limit, folds them into totals. */
#pragma once

#include "thread.h"

struct workspace *workspace_new(void);

/* Starts the first block of a new lane. */
void blocks_start(struct thread *thread);
/* How many more records are sure to fit. */
size_t blocks_room(const struct thread *thread);
/* True if the block is worth ending, and at its pace so far would be full by `time`. */
bool blocks_would_fill_by(const struct thread *thread, int64_t time);
/* Ends the block and starts the next. */
void blocks_flush(struct thread *thread);

/* Write the chunks that finish a lane. The caller keeps the thread from flushing. */
enum outcome blocks_seal(struct thread *thread);
/* Gives up the timeline's end, and then the totals, if that is what it takes. */
enum outcome blocks_seal_at_exit(struct thread *thread, struct closing *closing);
/* Frees the slot of a sealed thread, and the memory behind its buffers. */
void blocks_release(struct thread *thread);

enum outcome blocks_gather_segments(struct thread *any);
