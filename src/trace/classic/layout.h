/* The 16-byte records of a classic log, and what their types mean in each layout. */
#pragma once

#include "format/span.h"
#include "trace/classic/classic.h"

enum { CLASSIC_BLOCK_BYTES = 1024 };

enum classic_layout {
    LAYOUT_THREADS,
    LAYOUT_MPI,
    LAYOUT_CONVERTED, /* by Omni's converter: the threads' types in the fields of the MPI layout */
};

struct classic_meaning {
    enum kind kind; /* KIND_NONE for the start and the end of logging */
    enum edge edge;
    const char *name; /* of a named region or mark */
};

struct classic_record {
    const struct classic_meaning *meaning;
    unsigned processor;
    int32_t value;
    int64_t time_ns;
};

enum classic_verdict { CLASSIC_RECORD, CLASSIC_PADDING, CLASSIC_NONSENSE };

/* From the start of a file: at least one record. */
enum classic_layout classic_layout_of(const guint8 *start, size_t size);
enum classic_verdict classic_decode(enum classic_layout layout,
                                    const guint8 bytes[CLASSIC_RECORD_BYTES],
                                    struct classic_record *record);
