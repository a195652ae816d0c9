/* One thread's live state: the slot's fields, then equal parts for its columns and totals. */
#include "format/live.h"
#include "exercise.h"
#include "trace/writer.h"

enum { FIELD_BYTES = offsetof(struct live_slot, regions), PARTS = 6, MOST_PART_BYTES = 1024 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct live_slot slot;
    static struct live_scratch scratch;
    uint8_t *const parts[PARTS] = {slot.ops,  slot.steps,   slot.long_steps,
                                   slot.args, slot.open[0], (uint8_t *)slot.totals[0]};

    if (size <= FIELD_BYTES)
        return 0;
    const size_t part_bytes = MIN((size - FIELD_BYTES) / PARTS, MOST_PART_BYTES);
    memcpy(&slot, data, FIELD_BYTES);
    for (size_t i = 0; i < PARTS; i++)
        memcpy(memset(parts[i], 0, MOST_PART_BYTES), data + FIELD_BYTES + i * part_bytes,
               part_bytes);

    const uint8_t choices = data[size - 1];
    struct seal seal = {choices & 1 ? choices : MAX_TIME, MAX_TIME, choices & 2 ? 0 : MAX_TIME,
                        choices & 4};
    if (!live_seal(&slot, &seal, &scratch, NULL))
        return 0;
    g_autoptr(GByteArray) file = g_bytes_unref_to_array(trace_writer_finish(
        trace_writer_new(&(struct process_chunk){0}, 0), (struct status_chunk){0}));
    g_byte_array_append(file, seal.chunks.data, seal.chunks.size);
    exercise(file->data, file->len);
    return 0;
}
