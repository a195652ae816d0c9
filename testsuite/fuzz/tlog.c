/* A .tlog file, with its checksums put right: otherwise no mutation would get past them. */
#include <glib.h>
#include <string.h>

#include "exercise.h"
#include "format/chunks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree uint8_t *file = memcpy(g_malloc(size + 1), data, size);

    /* A chunk lasts until the next magic, so that bytes can be inserted and removed. */
    for (size_t at = FILE_HEADER_BYTES; at + CHUNK_HEADER_BYTES <= size;) {
        const uint8_t *payload = file + at + CHUNK_HEADER_BYTES;
        const uint8_t *next =
            memmem(payload, file + size - payload, CHUNK_MAGIC, CHUNK_MAGIC_BYTES);
        struct codec out = {.out = file, .size = size, .used = next ? (size_t)(next - file) : size};
        const uint8_t type = file[at + CHUNK_MAGIC_BYTES];
        const bool stays_damaged = file[at + CHUNK_MAGIC_BYTES + 1] & 0x80;

        if (!stays_damaged)
            chunk_finish(&out, at, type);
        at = out.used;
    }
    exercise(file, size);
    return 0;
}
