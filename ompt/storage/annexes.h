/*
 * Writes to one file take turns on the kernel's lock for it, and a team flushes all at once. So
 * only the first few threads put their blocks in the trace, and each further few share an annex:
 * a segment of the live state, which the exit copies into the trace.
 */
#pragma once

#include "storage/storage.h"

enum { THREADS_PER_VOLUME = 8 };

void annexes_init(void);
/* That have yet to be gathered. */
unsigned annexes_count(void);
/* The volume for the thread in a slot: the trace itself, if it can have no annex. */
unsigned annexes_volume_for(uint32_t slot);
/* At exit: copies all but their holes into the trace, through `buffer`. */
enum outcome annexes_gather(uint8_t *buffer, size_t size);
