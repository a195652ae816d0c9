#include "trace/classic/layout.h"

#include <math.h>
#include <string.h>

#include "format/bounds.h"

enum { THREADS_START = 2, TYPE_COUNT = 40, MAX_THREAD_NUMBER = 255 };

#define BOUNDARY(type) [type] = {KIND_NONE, EDGE_INSTANT, NULL}
#define EVENT(type, kind, name) [type] = {kind, EDGE_INSTANT, name}
#define SPAN(type, kind, name)                                                                     \
    [type] = {kind, EDGE_BEGIN, name}, [(type) + 1] = {kind, EDGE_END, name}
#define USER(n) SPAN(8 + 2 * (n), KIND_USER, "span " #n), EVENT(30 + (n), KIND_MARK, "event " #n)

static const struct classic_meaning THREADS_TYPES[TYPE_COUNT] = {
    BOUNDARY(1),
    BOUNDARY(2),
    EVENT(3, KIND_MARK, "raw event"),
    EVENT(4, KIND_MARK, "event"),
    SPAN(5, KIND_USER, "span"),
    SPAN(7, KIND_USER, "function"),
    SPAN(9, KIND_BARRIER, NULL),
    SPAN(11, KIND_PARALLEL, NULL),
    SPAN(13, KIND_CRITICAL, NULL),
    EVENT(15, KIND_LOOP, NULL),
    EVENT(16, KIND_CHUNK, NULL),
    EVENT(17, KIND_SECTION, NULL),
    EVENT(18, KIND_SINGLE, NULL),
};

static const struct classic_meaning MPI_TYPES[TYPE_COUNT] = {
    BOUNDARY(1), BOUNDARY(2), USER(1), USER(2), USER(3), USER(4),
    USER(5),     USER(6),     USER(7), USER(8), USER(9),
};

static bool is_defined(const struct classic_meaning *meaning)
{
    return meaning->kind != KIND_NONE || meaning->edge == EDGE_INSTANT;
}

static uint64_t big_endian(const guint8 *bytes, size_t count)
{
    uint64_t value = 0;

    for (size_t i = 0; i < count; i++)
        value = value << 8 | bytes[i];
    return value;
}

enum classic_layout classic_layout_of(const guint8 *start, size_t size)
{
    if (start[0] != 0)
        return LAYOUT_THREADS;
    /* The threads' start has the number of a rank's end, after which only padding can follow. */
    bool goes_on = size < (size_t)2 * CLASSIC_RECORD_BYTES || start[CLASSIC_RECORD_BYTES + 2] != 0;
    return start[2] == THREADS_START && goes_on ? LAYOUT_CONVERTED : LAYOUT_MPI;
}

enum classic_verdict classic_decode(enum classic_layout layout,
                                    const guint8 bytes[CLASSIC_RECORD_BYTES],
                                    struct classic_record *record)
{
    unsigned type = bytes[layout == LAYOUT_THREADS ? 0 : 2];
    uint64_t time_bits = big_endian(bytes + 8, 8);
    double seconds = 0;

    if (type == 0)
        return CLASSIC_PADDING;
    memcpy(&seconds, &time_bits, sizeof seconds);
    if (type >= TYPE_COUNT || !(fabs(seconds) * 1e9 < (double)MAX_TIME / 2))
        return CLASSIC_NONSENSE;

    *record = (struct classic_record){
        .meaning = layout == LAYOUT_MPI ? &MPI_TYPES[type] : &THREADS_TYPES[type],
        .processor = layout == LAYOUT_THREADS ? bytes[1] : (unsigned)big_endian(bytes, 2),
        .value = (int32_t)big_endian(bytes + 4, 4),
        /* Aligning a rank's clock can put its first records before zero. */
        .time_ns = MAX(0, llround(seconds * 1e9)),
    };
    bool in_range = layout == LAYOUT_MPI || record->processor <= MAX_THREAD_NUMBER;
    return is_defined(record->meaning) && in_range ? CLASSIC_RECORD : CLASSIC_NONSENSE;
}

/* There is no magic number. But the first block is processor 0's, and begins with a record. */
bool classic_recognise(const guint8 *start, size_t size)
{
    size_t count = MIN(size, CLASSIC_BLOCK_BYTES) / CLASSIC_RECORD_BYTES;
    size_t plausible = 0;
    size_t implausible = 0;

    for (size_t i = 0; i < count; i++) {
        struct classic_record record;
        enum classic_verdict verdict = classic_decode(classic_layout_of(start, size),
                                                      start + i * CLASSIC_RECORD_BYTES, &record);

        if (verdict == CLASSIC_RECORD && record.processor == 0)
            plausible++;
        else if (i == 0)
            return false;
        else if (verdict != CLASSIC_PADDING)
            implausible++;
    }
    return plausible > implausible;
}
