#include "format/codec.h"

#include <string.h>

#include "format/bounds.h"
#include "format/varint.h"

struct codec codec_reader(struct bytes input)
{
    return (struct codec){.in = input.data, .size = input.size};
}

struct codec codec_writer(uint8_t *buffer, size_t size)
{
    return (struct codec){.out = buffer, .size = size};
}

size_t codec_advance(struct codec *codec, size_t size)
{
    size_t offset = codec->used;

    if (size > codec->size - offset)
        codec->failed = true;
    if (!codec->failed)
        codec->used += size;
    return offset;
}

static void put(struct codec *codec, const void *data, size_t size)
{
    size_t offset = codec_advance(codec, size);

    if (!codec->failed && size > 0)
        memcpy(codec->out + offset, data, size);
}

static uint64_t get_byte(struct codec *codec)
{
    size_t offset = codec_advance(codec, 1);

    return codec->failed ? 0 : codec->in[offset];
}

void codec_number(struct codec *codec, uint64_t *value, uint64_t most)
{
    if (codec->out) {
        uint8_t encoded[MAX_VARINT_BYTES];

        put(codec, encoded, (size_t)(varint_put(encoded, *value) - encoded));
        return;
    }
    uint64_t byte = 0x80;
    *value = 0;
    for (unsigned shift = 0; byte >= 0x80 && shift < 64; shift += 7) {
        byte = get_byte(codec);
        *value |= (byte & 0x7f) << shift;
    }
    if (byte >= 0x80 || *value > most)
        codec->failed = true;
    if (codec->failed)
        *value = 0;
}

void codec_time(struct codec *codec, int64_t *time)
{
    codec_number(codec, (uint64_t *)time, MAX_TIME);
}

void codec_fixed(struct codec *codec, uint64_t *value, size_t width)
{
    if (!codec->out)
        *value = 0;
    for (size_t i = 0; i < width; i++) {
        if (codec->out)
            put(codec, &(uint8_t){(uint8_t)(*value >> 8 * i)}, 1);
        else
            *value |= get_byte(codec) << 8 * i;
    }
}

void codec_text(struct codec *codec, const char **text, size_t most)
{
    if (codec->out) {
        if (*text)
            put(codec, *text, strnlen(*text, most));
        put(codec, "", 1);
        return;
    }
    const char *start = (const char *)codec->in + codec->used;
    size_t length = strnlen(start, codec->size - codec->used);

    codec_advance(codec, length + 1);
    if (length > most)
        codec->failed = true;
    *text = codec->failed ? "" : start;
}

void codec_bytes(struct codec *codec, struct bytes *bytes)
{
    uint64_t size = bytes->size;

    codec_number(codec, &size, MAX_CHUNK_BYTES);
    if (codec->out) {
        put(codec, bytes->data, size);
        return;
    }
    bytes->data = codec->in + codec_advance(codec, size);
    bytes->size = codec->failed ? 0 : size;
}
