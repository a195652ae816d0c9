/*
 * `--keep last`: blocks go to a series of small files, and the oldest is deleted whenever a thread
 * or the whole would pass its limit. Each holds an eighth of a limit at most, so well over half of
 * the limit is always kept.
 */
#pragma once

#include "storage/storage.h"

/* One thread's records in each segment that is kept. */
struct segment_share {
    uint32_t segment[LIVE_SEGMENTS];
    uint64_t records[LIVE_SEGMENTS];
};

void segments_init(void);
/* `coming` is how many records the thread's next block can hold. */
enum outcome segments_append(struct segment_share *share, struct bytes chunk,
                             const struct block *block, size_t coming);
/* Copies the segments into the trace through `buffer`. */
enum outcome segments_gather(uint8_t *buffer, size_t size);
void segments_remove(void);
