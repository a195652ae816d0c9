#include "trace/samples/sample_writer.h"

#include <string.h>

#include "base/order.h"
#include "format/varint.h"
#include "trace/writer.h"

enum { USUAL_SAMPLE_BYTES = 10, MOST_ENTRY_BYTES = 8 * MAX_VARINT_BYTES };

struct sample_writer {
    struct samples_heading heading; /* of the next chunk */
    GHashTable *frame_numbers;      /* by struct stored_frame */
    GByteArray *modules;
    GByteArray *frames;
    GArray *samples;
};

static unsigned hash_frame(const void *key)
{
    const struct stored_frame *frame = key;

    return (unsigned)((frame->caller << 32 ^ frame->address ^ frame->module << 24) *
                          UINT64_C(0x9e3779b97f4a7c15) >>
                      32);
}

static gboolean same_frame(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct stored_frame)) == 0;
}

struct sample_writer *sample_writer_new(uint64_t epoch_ns)
{
    struct sample_writer *writer = g_new(struct sample_writer, 1);

    *writer = (struct sample_writer){
        .heading = {.epoch_ns = epoch_ns, .first_module = 1, .first_frame = 1},
        .frame_numbers = g_hash_table_new_full(hash_frame, same_frame, g_free, NULL),
        .modules = g_byte_array_new(),
        .frames = g_byte_array_new(),
        .samples = g_array_new(FALSE, FALSE, sizeof(struct stored_sample)),
    };
    return writer;
}

void sample_writer_free(struct sample_writer *writer)
{
    g_array_unref(writer->samples);
    g_byte_array_unref(writer->frames);
    g_byte_array_unref(writer->modules);
    g_hash_table_unref(writer->frame_numbers);
    g_free(writer);
}

uint64_t sample_writer_add_module(struct sample_writer *writer, struct sampled_module module)
{
    const uint64_t number = writer->heading.first_module + writer->heading.modules;
    uint8_t buffer[MAX_METADATA_BYTES];
    struct codec out = codec_writer(buffer, sizeof buffer);

    sampled_module_code(&out, &module);
    if (out.failed || number == MAX_MODULES)
        return 0;
    g_byte_array_append(writer->modules, buffer, out.used);
    writer->heading.modules++;
    return number;
}

uint64_t sample_writer_frame(struct sample_writer *writer, struct stored_frame frame)
{
    const uint64_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(writer->frame_numbers, &frame));
    const uint64_t number = writer->heading.first_frame + writer->heading.frames;

    if (known || number == MAX_FRAMES)
        return known;
    struct stored_frame *key = g_new(struct stored_frame, 1);
    uint8_t buffer[MOST_ENTRY_BYTES];
    struct codec out = codec_writer(buffer, sizeof buffer);

    *key = frame;
    g_hash_table_insert(writer->frame_numbers, key, GSIZE_TO_POINTER(number));
    stored_frame_code(&out, &frame);
    g_byte_array_append(writer->frames, buffer, out.used);
    writer->heading.frames++;
    return number;
}

void sample_writer_add(struct sample_writer *writer, struct stored_sample sample)
{
    sample.time = CLAMP(sample.time, 0, MAX_TIME);
    sample.thread_plus_one = MIN(sample.thread_plus_one, MAX_THREADS);
    sample.weight_us = MIN(sample.weight_us, MAX_WEIGHT_US);
    g_array_append_val(writer->samples, sample);
}

size_t sample_writer_pending_bytes(const struct sample_writer *writer)
{
    return writer->modules->len + writer->frames->len +
           (size_t)writer->samples->len * USUAL_SAMPLE_BYTES;
}

static int by_time(const void *a, const void *b)
{
    const struct stored_sample *left = a;
    const struct stored_sample *right = b;

    return COMPARE(left->time, right->time);
}

static void append_samples(GByteArray *payload, GArray *samples)
{
    int64_t last_time = 0;

    g_array_sort(samples, by_time);
    for (unsigned i = 0; i < samples->len; i++) {
        uint8_t buffer[MOST_ENTRY_BYTES];
        struct codec out = codec_writer(buffer, sizeof buffer);

        stored_sample_code(&out, &g_array_index(samples, struct stored_sample, i), &last_time);
        g_byte_array_append(payload, buffer, out.used);
    }
}

void sample_writer_take(struct sample_writer *writer, GByteArray *chunks)
{
    struct samples_heading *heading = &writer->heading;
    uint8_t buffer[MOST_ENTRY_BYTES];
    struct codec out = codec_writer(buffer, sizeof buffer);

    if (writer->samples->len == 0)
        return;
    g_autoptr(GByteArray) payload = g_byte_array_new();

    heading->samples = writer->samples->len;
    samples_heading_code(&out, heading);
    g_byte_array_append(payload, buffer, out.used);
    g_byte_array_append(payload, writer->modules->data, writer->modules->len);
    g_byte_array_append(payload, writer->frames->data, writer->frames->len);
    append_samples(payload, writer->samples);
    chunk_append(chunks, CHUNK_SAMPLES, payload);

    *heading = (struct samples_heading){.epoch_ns = heading->epoch_ns,
                                        .sequence = heading->sequence + 1,
                                        .first_module = heading->first_module + heading->modules,
                                        .first_frame = heading->first_frame + heading->frames};
    g_byte_array_set_size(writer->modules, 0);
    g_byte_array_set_size(writer->frames, 0);
    g_array_set_size(writer->samples, 0);
}
