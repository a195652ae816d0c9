#include "format/records.h"

ALWAYS_INLINE bool read_one(struct record_reader *reader, struct record *record)
{
    while (reader->next < reader->count) {
        switch (record_read_operation(reader)) {
#define CASE(edge, kind)                                                                           \
    case OPERATION(edge, kind):                                                                    \
        return record_read_arguments(reader, edge, kind, record);
#define X(constant, ...) FOR_EACH_EDGE(CASE, KIND_##constant)
            FOR_EACH_KIND(X)
#undef X
#undef CASE
        default:
            if (!record_skip_arguments(reader))
                return false;
        }
    }
    return false;
}

bool record_read(struct record_reader *reader, struct record *record)
{
    return read_one(reader, record);
}

/* The reader is copied in and out, so that the compiler can keep it in registers. */
size_t records_read(struct record_reader *reader, struct record *records, size_t most)
{
    struct record_reader copy = *reader;
    struct record *next = records;

    while (next < records + most && read_one(&copy, next))
        next++;
    *reader = copy;
    return (size_t)(next - records);
}
