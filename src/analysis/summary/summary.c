#include "analysis/summary/summary.h"

#include <math.h>

#include "analysis/places.h"
#include "analysis/statistics.h"
#include "base/order.h"

/* A row while the lanes go by, rank after rank. */
struct tally {
    struct summary_row row;
    struct moments rank_times; /* M(r) */
    struct thread_time thread; /* of the last lane to enter it */
    struct thread_time rank;   /* the slowest earlier thread of the last rank */
};

struct tallies {
    struct places *places;
    GHashTable *by_key; /* place and kind -> struct tally */
};

static void close_rank(struct tally *tally)
{
    moments_add(&tally->rank_times, (double)tally->rank.ns);
    tally->rank.lane = NULL;
}

static void close_thread(struct tally *tally)
{
    struct summary_row *row = &tally->row;
    struct thread_time thread = tally->thread;

    row->total_ns = summary_add_times(row->total_ns, thread.ns);
    if (!row->longest.lane || thread.ns > row->longest.ns)
        row->longest = thread;
    if (!row->shortest.lane || thread.ns < row->shortest.ns)
        row->shortest = thread;
    if (tally->rank.lane &&
        summary_rank(tally->rank.lane->process) != summary_rank(thread.lane->process))
        close_rank(tally);
    if (!tally->rank.lane || thread.ns > tally->rank.ns)
        tally->rank = thread;
}

static void add_total(struct tallies *tallies, const struct lane *lane,
                      const struct site_total *total, int64_t kind_ns)
{
    const struct site *place = places_of(tallies->places, total->site);
    void *key = GSIZE_TO_POINTER((size_t)place->index * KIND_COUNT + total->kind);
    struct tally *tally = g_hash_table_lookup(tallies->by_key, key);

    if (!tally) {
        tally = g_new(struct tally, 1);
        *tally = (struct tally){.row = {total->kind, place}, .thread = {0, lane}};
        g_hash_table_insert(tallies->by_key, key, tally);
    } else if (tally->thread.lane != lane) {
        close_thread(tally);
        tally->thread = (struct thread_time){0, lane};
    }
    tally->row.calls += total->count;
    /* The time of a recursive call is already in that of the call around it. */
    if (total->kind != KIND_USER || !places_is_recursive(tallies->places, total->site))
        tally->thread.ns = summary_add_times(tally->thread.ns, total->total_ns);
    /* With --stacks, one call path to a construct may run inside another. */
    tally->thread.ns = MIN(tally->thread.ns, kind_ns);
}

static struct summary_row close_row(struct tally *tally)
{
    close_thread(tally);
    close_rank(tally);
    tally->row.ranks = tally->rank_times.count;
    tally->row.mean_ns = tally->rank_times.mean;
    tally->row.std_dev_ns = sqrt(moments_variance(&tally->rank_times));
    return tally->row;
}

static int compare_rows(const void *left, const void *right)
{
    const struct summary_row *a = left;
    const struct summary_row *b = right;

    if ((a->kind == KIND_USER) != (b->kind == KIND_USER))
        return a->kind == KIND_USER ? -1 : 1;
    if (a->mean_ns != b->mean_ns)
        return COMPARE(b->mean_ns, a->mean_ns);
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : places_compare(a->site, b->site);
}

static void make_rows(struct summary *summary)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct tallies tallies = {places_new(summary->run->trace), by_key};

    for (unsigned l = 0; l < summary->lanes->len; l++) {
        const struct lane_totals *totals = summary->totals->pdata[l];

        for (unsigned i = 0; i < totals->sites->len; i++) {
            const struct site_total *total = &g_array_index(totals->sites, struct site_total, i);

            if (summary_shows(total->kind))
                add_total(&tallies, summary->lanes->pdata[l], total, totals->kind_ns[total->kind]);
        }
    }
    GHashTableIter iterator;
    void *tally = NULL;

    g_hash_table_iter_init(&iterator, by_key);
    while (g_hash_table_iter_next(&iterator, NULL, &tally)) {
        struct summary_row row = close_row(tally);

        g_array_append_val(summary->rows, row);
    }
    g_array_sort(summary->rows, compare_rows);
    places_free(tallies.places);
}

static void count_threads(struct summary *summary)
{
    const struct run *run = summary->run;
    unsigned in_rank = 0;

    summary->fewest_threads = UINT_MAX;
    for (unsigned p = 0; p < run->processes->len; p++) {
        const struct process *process = run_process(run, p);

        in_rank += process->lanes->len;
        if (p + 1 < run->processes->len &&
            summary_rank(run_process(run, p + 1)) == summary_rank(process))
            continue;
        summary->ranks++;
        summary->fewest_threads = MIN(summary->fewest_threads, in_rank);
        summary->most_threads = MAX(summary->most_threads, in_rank);
        in_rank = 0;
    }
}

struct summary *summary_new(const struct run *run, enum recursion recursion)
{
    struct summary *summary = g_new0(struct summary, 1);

    summary->run = run;
    summary->rows = g_array_new(FALSE, FALSE, sizeof(struct summary_row));
    summary->lanes = g_ptr_array_new();
    for (unsigned p = 0; p < run->processes->len; p++)
        for (unsigned l = 0; l < run_process(run, p)->lanes->len; l++)
            g_ptr_array_add(summary->lanes, process_lane(run_process(run, p), l));
    summary->totals = run_totals(run, recursion);
    count_threads(summary);
    make_rows(summary);
    return summary;
}

void summary_free(struct summary *summary)
{
    g_array_unref(summary->rows);
    g_ptr_array_unref(summary->lanes);
    g_ptr_array_unref(summary->totals);
    g_free(summary);
}
