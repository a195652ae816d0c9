/* The CRC-32 of zlib and PNG, which the recorder may not link. */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint32_t crc32_of(const uint8_t *data, size_t size);
