/* Unsigned LEB128, unchecked: callers provide the room, or zero padding after the input. */
#pragma once

#include <stdint.h>

#include "format/compiler.h"

enum { MAX_VARINT_BYTES = 10 };

ALWAYS_INLINE uint8_t *varint_put(uint8_t *at, uint64_t value)
{
    while (UNLIKELY(value >= 0x80)) {
        *at++ = (uint8_t)(value | 0x80);
        value >>= 7;
    }
    *at++ = (uint8_t)value;
    return at;
}

ALWAYS_INLINE uint64_t varint_get(const uint8_t **cursor)
{
    const uint8_t *at = *cursor;
    uint64_t value = *at++;

    if (UNLIKELY(value >= 0x80)) {
        uint64_t byte = value;

        value &= 0x7f;
        for (unsigned shift = 7; byte >= 0x80 && shift < 64; shift += 7) {
            byte = *at++;
            value |= (byte & 0x7f) << shift;
        }
    }
    *cursor = at;
    return value;
}

/* Maps small differences of either sign to small numbers. */
ALWAYS_INLINE uint64_t zigzag(uint64_t difference)
{
    return (difference << 1) ^ (0 - (difference >> 63));
}

ALWAYS_INLINE uint64_t unzigzag(uint64_t value)
{
    return (value >> 1) ^ (0 - (value & 1));
}
