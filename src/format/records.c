#include "format/records.h"

bool record_read(struct record_reader *reader, struct record *record)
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
