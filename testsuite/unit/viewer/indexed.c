#include "indexed.h"

struct indexed *indexed_new(struct trace *trace)
{
    struct indexed *indexed = g_new0(struct indexed, 1);

    indexed->document = document_new(trace);
    indexed->index = indexed->document->index;
    for (guint i = 0; i < indexed->index->parts->len; i++)
        index_build_part(indexed->index, g_ptr_array_index(indexed->index->parts, i));
    indexed->totals = trace_totals_new(indexed->index);
    indexed->rule = (struct color_rule){trace, indexed->totals};
    return indexed;
}

void indexed_free(struct indexed *indexed)
{
    trace_totals_free(indexed->totals);
    document_free(indexed->document);
    g_free(indexed);
}

uint32_t site_of(const struct indexed *indexed, const char *label)
{
    for (guint i = 0; i < indexed->rule.trace->sites->len; i++)
        if (strcmp(document_site_label(indexed->document, i), label) == 0)
            return i;
    g_assert_not_reached();
}
