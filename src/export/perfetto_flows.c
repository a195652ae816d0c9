#include "export/perfetto_flows.h"

#include "base/id_table.h"

enum { WORD_BITS = 64, PAGE_WORDS = 8, PAGE_IDS = WORD_BITS * PAGE_WORDS };

struct flows {
    struct id_table created; /* this and the next are pages of bits */
    struct id_table ran;
    struct id_table suspended; /* int64_t: the earliest start of such a stretch */
};

struct flows *flows_new(void)
{
    return g_new0(struct flows, 1);
}

void flows_free(struct flows *flows)
{
    id_table_clear(&flows->created, g_free);
    id_table_clear(&flows->ran, g_free);
    id_table_clear(&flows->suspended, g_free);
    g_free(flows);
}

static void add_id(struct id_table *pages, uint64_t id)
{
    uint64_t *page = id_table_find(pages, id / PAGE_IDS);

    if (!page) {
        page = g_new0(uint64_t, PAGE_WORDS);
        id_table_insert(pages, id / PAGE_IDS, page);
    }
    page[id % PAGE_IDS / WORD_BITS] |= UINT64_C(1) << id % WORD_BITS;
}

static bool has_id(const struct id_table *pages, uint64_t id)
{
    const uint64_t *page = id_table_find(pages, id / PAGE_IDS);

    return page && page[id % PAGE_IDS / WORD_BITS] >> id % WORD_BITS & 1;
}

static void note_suspension(struct flows *flows, const struct span *stretch)
{
    int64_t *start_ns = id_table_find(&flows->suspended, stretch->task.id);

    if (!start_ns) {
        start_ns = g_new(int64_t, 1);
        *start_ns = INT64_MAX;
        id_table_insert(&flows->suspended, stretch->task.id, start_ns);
    }
    *start_ns = MIN(*start_ns, stretch->start);
}

void flows_note(struct flows *flows, enum edge edge, const struct slice *slice)
{
    const struct span *span = &slice->span;

    if (span->kind == KIND_TASK_CREATE)
        add_id(&flows->created, span->task_create.id);
    if (span->kind != KIND_TASK || edge != EDGE_END || !slice->complete)
        return;
    add_id(&flows->ran, span->task.id);
    if (span->task.status == TASK_SUSPENDED)
        note_suspension(flows, span);
}

bool flow_starts_at(const struct flows *flows, const struct slice *instant)
{
    return instant->span.kind == KIND_TASK_CREATE &&
           has_id(&flows->ran, instant->span.task_create.id);
}

bool flow_ends_at(const struct flows *flows, const struct slice *begun)
{
    const struct span *span = &begun->span;

    if (span->kind != KIND_TASK || begun->continued || (span->flags & SPAN_BEGAN_EARLIER) ||
        !has_id(&flows->created, span->task.id))
        return false;
    const int64_t *first_ns = id_table_find(&flows->suspended, span->task.id);

    return !first_ns || *first_ns == span->start;
}
