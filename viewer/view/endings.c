#include "view/endings.h"

#include "trace/totals.h"

static void free_ending(void *spans)
{
    if (spans)
        g_array_unref(spans);
}

GPtrArray *endings_find(const struct document *document, const gint *cancel)
{
    GPtrArray *endings = g_ptr_array_new_with_free_func(free_ending);

    g_ptr_array_set_size(endings, (gint)document->index->lane_count);
    for (guint i = 0; i < endings->len && !g_atomic_int_get(cancel); i++) {
        const struct lane *lane = document->index->lanes[i].lane;

        if (!(lane->process->abrupt || lane->process->running) ||
            lane->end_ns < lane->process->end_ns)
            continue;
        struct lane_totals *totals = lane_totals_new(lane);
        endings->pdata[i] = g_array_ref(totals->open_at_end);
        lane_totals_free(totals);
    }
    return endings;
}

char *ending_text(const struct document *document, const struct lane_index *lane)
{
    const GArray *spans = document->endings ? g_ptr_array_index(document->endings, lane->id) : NULL;

    if (!spans)
        return NULL;
    if (spans->len == 0)
        return g_strdup(lane->lane->role == ROLE_WORKER ? "idle" : "outside any region");
    const struct span *span = &g_array_index(spans, struct span, spans->len - 1);
    const char *where = document_site_label(document, span->site);
    const char *kind = span->kind == KIND_TASKGROUP_WAIT ? "taskgroup" : kind_name(span->kind);

    if (span->kind == KIND_USER)
        return g_strdup_printf("in %s", where);
    if (!kind_has(span->kind, TRAIT_MUTEX))
        return g_strdup_printf("in %s at %s", kind, where);
    return g_strdup_printf("%s %s at %s",
                           span->mutex.acquired == NOT_ACQUIRED ? "waiting for" : "holding", kind,
                           where);
}
