/* What a trace may hold. The recorder stays within these; readers refuse what lies beyond. */
#pragma once

#include <stdint.h>

enum {
    MAX_CHUNK_BYTES = 4 << 20,
    MAX_BLOCK_RECORDS = 1 << 16,
    MAX_COLUMN_BYTES = 1 << 18,
    MAX_NESTING = 4096,
    MAX_THREADS = 1 << 20, /* over the life of one process */
    MAX_RANKS = 1 << 24,
    MAX_SITES = 1 << 20,
    MAX_MODULES = 1 << 16,
    MAX_NAME_BYTES = 1024,  /* of a region, thread, device, parameter or experiment */
    MAX_TEXT_BYTES = 16384, /* of a path, command line or function name */
};

/* In clock units and in nanoseconds alike: over a year, and safe to add up many times. */
#define MAX_TIME (INT64_C(1) << 55)

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}
