#include "indexed.h"

struct indexed *indexed_new(struct trace *trace)
{
    struct indexed *indexed = g_new0(struct indexed, 1);

    indexed->document = document_new(trace);
    indexed->index = indexed->document->index;
    for (guint i = 0; i < indexed->index->parts->len; i++)
        index_build_part(indexed->index, g_ptr_array_index(indexed->index->parts, i));
    indexed->census = census_new(indexed->index);
    indexed->lens = (struct lens){trace, indexed->census};
    return indexed;
}

void indexed_free(struct indexed *indexed)
{
    census_free(indexed->census);
    document_free(indexed->document);
    g_free(indexed);
}
