#include "present/info/overview.h"

#include "analysis/summary/summary.h"
#include "base/order.h"

static void add_site(GArray *sites, GHashTable *positions, const struct site_total *total)
{
    void *key = GSIZE_TO_POINTER((size_t)total->site * KIND_COUNT + total->kind);
    size_t position = GPOINTER_TO_SIZE(g_hash_table_lookup(positions, key));

    if (position == 0) {
        g_array_append_vals(sites, total, 1);
        g_hash_table_insert(positions, key, GSIZE_TO_POINTER(sites->len));
        return;
    }
    struct site_total *sum = &g_array_index(sites, struct site_total, position - 1);
    sum->count += total->count;
    sum->total_ns = summary_add_times(sum->total_ns, total->total_ns);
    sum->longest_ns = MAX(sum->longest_ns, total->longest_ns);
}

static void add_thread(struct overview *overview, struct thread_overview *thread,
                       GHashTable *positions)
{
    const struct lane_totals *totals = thread->totals;

    overview->records += totals->records;
    for (guint i = 0; i < totals->sites->len; i++) {
        const struct site_total *total = &g_array_index(totals->sites, struct site_total, i);
        struct kind_total *kind = &thread->kinds[total->kind];

        kind->count += total->count;
        kind->total_ns = totals->kind_ns[total->kind];
        if (kind_has(total->kind, TRAIT_LISTED))
            add_site(overview->sites, positions, total);
    }
    if (process_can_see(overview->process, CAPABILITY_FORKS))
        overview->regions += thread->kinds[KIND_FORK].count;
    else if (thread->lane->number == 0)
        overview->regions = thread->kinds[KIND_PARALLEL].count;
}

/* A release is reported after the next thread has the mutex, so the latest to acquire holds it. */
static void add_holds(struct overview *overview, const struct thread_overview *thread)
{
    const GArray *open = thread->totals->open_at_end;

    for (guint i = 0; i < open->len; i++) {
        const struct span *span = &g_array_index(open, struct span, i);
        const struct holder *known = overview_holder(overview, span);

        if (!span_holds_mutex(span) ||
            (known && known->span->mutex.acquired > span->mutex.acquired))
            continue;
        struct holder *holder = g_new(struct holder, 1);
        *holder = (struct holder){thread->lane, span};
        g_hash_table_insert(overview->holders, GSIZE_TO_POINTER(span->mutex.id), holder);
    }
}

static int most_time_first(const void *a, const void *b)
{
    const struct site_total *left = a;
    const struct site_total *right = b;

    return COMPARE(right->total_ns, left->total_ns);
}

void overview_init(struct overview *overview, const struct process *process,
                   struct lane_totals *const *totals)
{
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);

    *overview = (struct overview){
        .process = process,
        .threads = g_new0(struct thread_overview, process->lanes->len),
        .sites = g_array_new(FALSE, FALSE, sizeof(struct site_total)),
        .holders = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    for (guint i = 0; i < process->lanes->len; i++) {
        overview->threads[i].lane = process_lane(process, i);
        overview->threads[i].totals = totals[i];
        add_thread(overview, &overview->threads[i], positions);
        add_holds(overview, &overview->threads[i]);
    }
    g_array_sort(overview->sites, most_time_first);
}

void overview_clear(struct overview *overview)
{
    g_hash_table_unref(overview->holders);
    g_array_unref(overview->sites);
    g_free(overview->threads);
}

const struct holder *overview_holder(const struct overview *overview, const struct span *waiting)
{
    return g_hash_table_lookup(overview->holders, GSIZE_TO_POINTER(waiting->mutex.id));
}
