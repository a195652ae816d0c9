/*
 * `--keep spread`: the room in the trace that dropped chunks have left, to be used again. Each
 * change takes effect with the write of one chunk header, so a death leaves the file readable.
 */
#pragma once

#include "storage/storage.h"

struct hole {
    uint64_t place;
    uint64_t size;
};

void holes_init(void);
uint64_t holes_bytes(void);
/* Writes a chunk into a hole of that volume, or else at its end, or else into any hole. */
enum outcome holes_fill(unsigned volume, struct bytes chunk, uint64_t *place);
/* Turns a chunk into a hole. */
enum outcome holes_make(uint64_t place, size_t size);
/* At exit: the first of that volume which lies no earlier. Its place is UINT64_MAX if none does. */
struct hole holes_first_from(uint64_t place);
/* At exit: gives the trace's their checksums, by way of `buffer`, which holds a live slot. */
enum outcome holes_close(uint8_t *buffer);
