/*
 * Checked reading and writing of chunk payloads. One function describes a payload for both
 * directions, so the two cannot drift apart. After an overrun every call is harmless and `failed`
 * stays set.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bytes {
    const uint8_t *data;
    size_t size;
};

struct codec {
    uint8_t *out; /* NULL when reading */
    const uint8_t *in;
    size_t size;
    size_t used;
    bool failed;
};

struct codec codec_reader(struct bytes input);
struct codec codec_writer(uint8_t *buffer, size_t size);

/* A varint; one above `most` fails. */
void codec_number(struct codec *codec, uint64_t *value, uint64_t most);
void codec_time(struct codec *codec, int64_t *time);
/* Little-endian, of a fixed width. */
void codec_fixed(struct codec *codec, uint64_t *value, size_t width);
/* NUL-terminated. Reading yields a pointer into the input; writing cuts at `most` bytes. */
void codec_text(struct codec *codec, const char **text, size_t most);
/* A varint size, then the bytes. Reading yields a pointer into the input. */
void codec_bytes(struct codec *codec, struct bytes *bytes);
/* Claims the next `size` bytes and returns their offset. */
size_t codec_advance(struct codec *codec, size_t size);
