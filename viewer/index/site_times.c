#include "index/site_times.h"

#include <math.h>

#include "base/order.h"

struct tally {
    const struct index *index;
    GPtrArray *times;
    GHashTable *by_key;
};

int bucket_of(int64_t ns)
{
    return (int)(log2((double)MAX(ns, 1)) * BUCKETS_PER_OCTAVE);
}

double bucket_least_ns(int bucket)
{
    return exp2((double)bucket / BUCKETS_PER_OCTAVE);
}

void bucket_add(struct bucket *sum, const struct bucket *part)
{
    if (sum->count == 0 || interval_ns(part->longest.range) > interval_ns(sum->longest.range))
        sum->longest = part->longest;
    sum->count += part->count;
}

static void site_time_free(void *data)
{
    g_hash_table_unref(((struct site_time *)data)->buckets);
    g_free(data);
}

/* Chunks and implied barriers would repeat the line of their construct. */
static bool is_listed(const struct span *span)
{
    if (span->kind == KIND_BARRIER)
        return span->barrier.type != BARRIER_CLOSING && span->barrier.type != BARRIER_WORKSHARE;
    return span->kind == KIND_SECTIONS ||
           (kind_has(span->kind, TRAIT_LISTED) && !kind_has(span->kind, TRAIT_STEP));
}

static void *key_of(uint32_t place, enum kind kind)
{
    return GSIZE_TO_POINTER((gsize)place * KIND_COUNT + kind);
}

static struct site_time *time_of(const struct tally *tally, const struct span *span)
{
    const uint32_t place = index_place(tally->index, span->site);
    void *key = key_of(place, span->kind);
    struct site_time *time = g_hash_table_lookup(tally->by_key, key);

    if (!time) {
        time = g_new(struct site_time, 1);
        *time = (struct site_time){place, span->kind,
                                   .buckets = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
        g_hash_table_insert(tally->by_key, key, time);
        g_ptr_array_add(tally->times, time);
    }
    return time;
}

static void add_span(struct site_time *time, struct timed_span span)
{
    void *key = GINT_TO_POINTER(bucket_of(interval_ns(span.range)));
    struct bucket *bucket = g_hash_table_lookup(time->buckets, key);

    if (!bucket)
        g_hash_table_insert(time->buckets, key, bucket = g_new0(struct bucket, 1));
    bucket_add(bucket, &(struct bucket){1, span});
    bucket_add(&time->all, &(struct bucket){1, span});
    time->sum_ns += (double)interval_ns(span.range);
    time->open -= time->open > 0;
    if (time->open == 0)
        time->total_ns += (double)interval_ns(span.range);
}

static void add_lane(const struct tally *tally, const struct lane_index *lane,
                     struct interval range, const gint *cancel)
{
    struct lane_cursor *cursor = lane_cursor_new(lane->lane, range.start_ns, range.end_ns);
    int64_t resumed_ns = range.start_ns; /* or the end of the last stretch without records */

    for (struct event event; lane_cursor_next(cursor, &event) && !g_atomic_int_get(cancel);) {
        const struct span *span = event.span;

        if (event.edge == EDGE_BEGIN && (span->flags & SPAN_BEGAN_EARLIER))
            resumed_ns = event.time_ns;
        if (event.edge == EDGE_BEGIN && is_listed(span))
            time_of(tally, span)->open++;
        else if (event.edge == EDGE_END && is_listed(span))
            add_span(time_of(tally, span),
                     (struct timed_span){
                         lane, span->site, {MAX(span->start, resumed_ns), event.time_ns}});
    }
    lane_cursor_free(cursor);
}

/* A `parallel for` is one construct, though a runtime may report both its region and its loop. */
static void join_combined(const struct tally *tally)
{
    for (guint i = tally->times->len; i-- > 0;) {
        const struct site_time *time = tally->times->pdata[i];
        struct site_time *region =
            g_hash_table_lookup(tally->by_key, key_of(time->place, KIND_PARALLEL));

        if (region && (time->kind == KIND_LOOP || time->kind == KIND_SECTIONS) &&
            trace_site(tally->index->trace, time->place)->line > 0) {
            region->combined = time->kind;
            g_ptr_array_remove_index(tally->times, i);
        }
    }
}

static int by_total(const void *a, const void *b)
{
    const double left = (*(struct site_time *const *)a)->total_ns;
    const double right = (*(struct site_time *const *)b)->total_ns;

    return COMPARE(right, left);
}

GPtrArray *site_times_new(const struct index *index, unsigned run, struct interval range,
                          const gint *cancel)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
    const struct tally tally = {index, g_ptr_array_new_with_free_func(site_time_free), by_key};

    for (size_t i = 0; i < index->lane_count && !g_atomic_int_get(cancel); i++)
        if (index->lanes[i].run == run)
            add_lane(&tally, &index->lanes[i], range, cancel);
    join_combined(&tally);
    g_ptr_array_sort(tally.times, by_total);
    return tally.times;
}
