/*
 * `--keep spread`: the room in the trace that dropped chunks have left, to be used again. Each
 * change takes effect with the write of one chunk header, so a death leaves the file readable.
 */
#pragma once

#include "storage/storage.h"

void holes_init(void);
uint64_t holes_bytes(void);
/* Writes a chunk into a hole, or else at the end of the file. */
enum outcome holes_fill(struct bytes chunk, uint64_t *offset);
/* Turns a chunk into a hole. */
enum outcome holes_make(uint64_t offset, size_t size);
/* At exit: gives them their checksums, by way of `buffer`, which holds a `struct live_slot`. */
enum outcome holes_close(uint8_t *buffer);
