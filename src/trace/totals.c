#include "trace/totals.h"

#include "base/order.h"
#include "format/tally.h"
#include "trace/parallel.h"
#include "trace/store.h"

/* Room for every total that the lane can have, and no more: there may be thousands of lanes. */
static struct tally tally_for(const struct lane *lane)
{
    uint64_t records = lane->folded->len;
    uint32_t capacity = 4 * 32;

    for (unsigned i = 0; i < lane->blocks->len; i++)
        records += lane_block(lane, i)->records + 1;
    const uint64_t sites = g_hash_table_size(lane->process->store->sites) + 1;
    const uint64_t with_repeats = 2 * MIN(records + MAX_NESTING, sites * KIND_COUNT) + KIND_COUNT;
    const GArray *indices = lane->process->store->site_indices;

    while (capacity < MIN(with_repeats + TALLY_RESERVE, 4 * MAX_SITES))
        capacity *= 2;
    return (struct tally){g_new(struct total, capacity),
                          g_new0(uint32_t, 2 * (size_t)capacity),
                          0,
                          capacity,
                          (const uint32_t *)indices->data,
                          indices->len};
}

static bool lies_in_window(const struct process *process, int64_t start_ns, int64_t end_ns)
{
    return start_ns >= process->window.start_ns && end_ns <= process->window.end_ns;
}

static uint64_t records_in_window(const struct process *process, const struct block *block)
{
    struct record_reader reader = block_reader(block);
    struct record record;
    uint64_t count = 0;

    while (record_read(&reader, &record)) {
        int64_t time_ns = store_time_ns(process->store, record.time);

        count += lies_in_window(process, time_ns, time_ns);
    }
    return count;
}

/*
 * Leaves the spans open at the thread's end in `open`. Without a final block the thread's totals
 * chunk is lost too, so blocks that were counted there are better counted here.
 */
static uint64_t add_blocks(const struct lane *lane, struct tally *tally, struct span_stack *open)
{
    g_autoptr(GByteArray) buffer = g_byte_array_new();
    uint64_t records = 0;

    for (unsigned i = 0; i < lane->blocks->len; i++) {
        const struct block_entry *entry = lane_block(lane, i);
        const bool counted = entry->flags & BLOCK_COUNTED && lane->folded->len > 0;
        const bool inside = lies_in_window(lane->process, entry->start_ns, entry->end_ns);
        struct record_reader reader;
        struct block block;

        open->depth = 0;
        if (!(counted && inside) && !lane_read_block(lane, entry, buffer, &block))
            continue;
        records += inside ? entry->records : records_in_window(lane->process, &block);
        if (!counted &&
            !(tally_add_block(tally, &block, open, &reader) && reader.time <= block.end)) {
            lane_warn_malformed(lane, entry);
            open->depth = 0;
        }
    }
    return records;
}

static struct site_total convert(const struct process_store *store, const struct total *total)
{
    const bool timed = total->shortest != UINT64_MAX;

    return (struct site_total){
        .kind = total_kind(total),
        .site = store_site(store, total_site(total)),
        .count = MIN(total->count, (uint64_t)MAX_TIME),
        .total_ns = store_duration_ns(store, total->time),
        .shortest_ns = timed ? store_duration_ns(store, total->shortest) : INT64_MAX,
        .longest_ns = store_duration_ns(store, total->longest),
    };
}

static void add_to_kind(struct lane_totals *totals, enum kind kind, int64_t ns)
{
    totals->kind_ns[kind] = CLAMP(totals->kind_ns[kind] + ns, -MAX_TIME, MAX_TIME);
}

/* A repeat is taken off again, as a total of negative time. */
static void add_tallied(struct lane_totals *totals, const struct process_store *store,
                        const struct total *tallied)
{
    struct site_total total = convert(store, tallied);

    if ((int)total.kind == KIND_REPEAT) {
        add_to_kind(totals, total_site(tallied), -total.total_ns);
        return;
    }
    if ((int)total.kind > KIND_REPEAT)
        total = (struct site_total){total.kind - KIND_REPEAT, total.site, 0, -total.total_ns,
                                    INT64_MAX};
    else
        add_to_kind(totals, total.kind, total.total_ns);
    g_array_append_val(totals->sites, total);
}

/* Whether one further out has the span's kind, and if asked its site. */
static bool repeats(const struct span_stack *open, const struct span *span, bool at_its_site)
{
    for (const struct span *other = span; kind_can_repeat(span->kind) && other > open->spans;) {
        other--;
        if (other->kind == span->kind && (!at_its_site || other->site == span->site))
            return true;
    }
    return false;
}

static void add_open_spans(const struct lane *lane, struct span_stack *open, bool once,
                           struct lane_totals *totals)
{
    for (struct span *span = open->spans; span < open->spans + open->depth; span++) {
        store_convert_span(lane->process->store, span);
        span->end = MAX(span->start, lane_block(lane, lane->blocks->len - 1)->end_ns);
        span->flags = SPAN_UNFINISHED;
        const int64_t ns = span->end - span->start;
        const struct site_total total = {
            span->kind, span->site, 0, once && repeats(open, span, true) ? 0 : ns, ns, ns};

        g_array_append_val(totals->sites, total);
        add_to_kind(totals, span->kind, once && repeats(open, span, false) ? 0 : ns);
    }
    g_array_append_vals(totals->open_at_end, open->spans, open->depth);
}

static int by_kind_and_site(const void *a, const void *b)
{
    const struct site_total *left = a;
    const struct site_total *right = b;

    if (left->kind != right->kind)
        return (int)left->kind - (int)right->kind;
    return COMPARE(left->site, right->site);
}

/* Several of a process's sites may be one site of the trace. */
static void combine(GArray *sites)
{
    struct site_total *all = (struct site_total *)sites->data;
    unsigned kept = 0;

    g_array_sort(sites, by_kind_and_site);
    for (unsigned i = 0; i < sites->len; i++) {
        if (kept == 0 || by_kind_and_site(&all[kept - 1], &all[i]) != 0) {
            all[kept++] = all[i];
            continue;
        }
        struct site_total *into = &all[kept - 1];
        into->count = MIN(into->count + all[i].count, (uint64_t)MAX_TIME);
        into->total_ns = CLAMP(into->total_ns + all[i].total_ns, -MAX_TIME, MAX_TIME);
        into->shortest_ns = MIN(into->shortest_ns, all[i].shortest_ns);
        into->longest_ns = MAX(into->longest_ns, all[i].longest_ns);
    }
    g_array_set_size(sites, kept);
    for (unsigned i = 0; i < kept; i++)
        all[i].shortest_ns = all[i].shortest_ns == INT64_MAX ? 0 : all[i].shortest_ns;
}

/*
 * Beyond the timeline, repeats are known only of one address, and a line can have several. Totals
 * that were stored without repeats have only the thread's life to go by.
 */
static void bound_times(const struct lane *lane, struct lane_totals *totals)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (kind_can_repeat(kind))
            totals->kind_ns[kind] =
                MAX(MIN(totals->kind_ns[kind], lane->end_ns - lane->start_ns), 0);
    for (unsigned i = 0; i < totals->sites->len; i++) {
        struct site_total *total = &g_array_index(totals->sites, struct site_total, i);

        total->total_ns = CLAMP(total->total_ns, 0, totals->kind_ns[total->kind]);
    }
}

struct lane_totals *lane_totals_timing(const struct lane *lane, enum recursion recursion)
{
    const bool once =
        recursion == RECURSION_ONCE || lane->process->store->chunk.flags & PROCESS_TIMED_ONCE;
    struct lane_totals *totals = g_new0(struct lane_totals, 1);
    struct tally tally = tally_for(lane);
    struct span_stack open = {g_new(struct span, MAX_NESTING), 0};

    if (lane->folded->len > 0)
        tally_add_totals(&tally, (const struct total *)lane->folded->data, lane->folded->len);
    totals->records = add_blocks(lane, &tally, &open);
    totals->sites = g_array_new(FALSE, FALSE, sizeof(struct site_total));
    totals->open_at_end = g_array_new(FALSE, FALSE, sizeof(struct span));
    for (uint32_t i = 0; i < tally.count; i++)
        if (once || (int)total_kind(&tally.totals[i]) < KIND_REPEAT)
            add_tallied(totals, lane->process->store, &tally.totals[i]);
    add_open_spans(lane, &open, once, totals);
    combine(totals->sites);
    if (once)
        bound_times(lane, totals);
    g_free(open.spans);
    g_free(tally.totals);
    g_free(tally.index);
    return totals;
}

struct lane_totals *lane_totals_new(const struct lane *lane)
{
    return lane_totals_timing(lane, RECURSION_AS_STORED);
}

void lane_totals_free(struct lane_totals *totals)
{
    g_array_unref(totals->sites);
    g_array_unref(totals->open_at_end);
    g_free(totals);
}

struct lanes_to_add_up {
    void **entries;
    enum recursion recursion;
};

static void replace_lane_with_totals(size_t index, void *context)
{
    const struct lanes_to_add_up *lanes = context;

    lanes->entries[index] = lane_totals_timing(lanes->entries[index], lanes->recursion);
}

GPtrArray *run_totals(const struct run *run, enum recursion recursion)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)lane_totals_free);

    for (unsigned p = 0; p < run->processes->len; p++)
        for (unsigned l = 0; l < run_process(run, p)->lanes->len; l++)
            g_ptr_array_add(all, process_lane(run_process(run, p), l));
    parallel_for(all->len, replace_lane_with_totals,
                 &(struct lanes_to_add_up){all->pdata, recursion});
    return all;
}

GArray *lane_ending(const struct lane_totals *totals)
{
    GArray *ending = g_array_new(FALSE, FALSE, sizeof(struct span));

    for (guint i = totals->open_at_end->len; i-- > 0;) {
        const struct span *span = &g_array_index(totals->open_at_end, struct span, i);

        if (span->kind != KIND_FORK)
            g_array_append_vals(ending, span, 1);
    }
    return ending;
}
