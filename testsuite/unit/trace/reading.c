/* Whatever is written reads back, whole or by ranges, and its totals agree with its events. */
#include "random_lane.h"
#include "trace/cursor.h"
#include "trace/totals.h"

enum { SEEDS = 60, RECORDS = 600 };

static const struct lane *lane_of(const struct trace *trace, unsigned number)
{
    return process_lane(run_process(trace_newest_run(trace), 0), number);
}

static void assert_range(const struct lane *lane, const GArray *all, int64_t from, int64_t to)
{
    g_autoptr(GArray) read = read_all(lane_cursor_new(lane, from, to));
    size_t next = 0;
    int open_before = 0;

    for (; next < all->len && event_at(all, next)->time_ns < from; next++)
        open_before +=
            (event_at(all, next)->edge == EDGE_BEGIN) - (event_at(all, next)->edge == EDGE_END);
    for (size_t i = 0; i < read->len; i++) {
        const struct expected *event = event_at(read, i);
        const bool announced = event->span.flags & SPAN_BEGAN_EARLIER &&
                               (event->edge == EDGE_BEGIN || (event->edge == EDGE_ACQUIRED &&
                                                              event->span.mutex.acquired < from));

        if (announced) {
            g_assert_cmpint(event->time_ns, ==, from);
            open_before -= event->edge == EDGE_BEGIN;
        } else if (event->span.flags & SPAN_GOES_ON) {
            g_assert_cmpint(event->time_ns, ==, to);
        } else {
            assert_same_event(event, event_at(all, next++));
        }
    }
    g_assert_cmpint(open_before, ==, 0);
    g_assert_true(next == all->len || event_at(all, next)->time_ns >= to);
}

/* Adds the time for which any span is open, or of named regions the time of each. */
static void time_once(const struct expected *event, int *open, int64_t *ns)
{
    const bool sums = event->span.kind == KIND_USER;

    if (event->edge == EDGE_BEGIN && ((*open)++ == 0 || sums))
        *ns -= event->time_ns;
    if (event->edge == EDGE_END && (--*open == 0 || sums))
        *ns += event->time_ns;
}

static void assert_totals(const struct lane *lane, const GArray *all)
{
    struct site_total wanted[KIND_COUNT][RANDOM_SITES + 1] = {0};
    int open_at_site[KIND_COUNT][RANDOM_SITES + 1] = {0};
    int open[KIND_COUNT] = {0};
    int64_t kind_ns[KIND_COUNT] = {0};
    struct lane_totals *totals = lane_totals_new(lane);

    for (size_t i = 0; i < all->len; i++) {
        const struct expected *event = event_at(all, i);
        const enum kind kind = event->span.kind;
        struct site_total *total =
            &wanted[kind == KIND_TASK_CREATE && event->edge == EDGE_INSTANT ? KIND_TASK : kind]
                   [event->span.site];

        total->count +=
            kind != KIND_TASK && (event->edge == EDGE_BEGIN || event->edge == EDGE_INSTANT);
        time_once(event, &open_at_site[kind][event->span.site], &total->total_ns);
        time_once(event, &open[kind], &kind_ns[kind]);
        if (event->edge == EDGE_END)
            total->longest_ns = MAX(total->longest_ns, event->time_ns - event->span.start);
    }
    g_assert_cmpmem(totals->kind_ns, sizeof kind_ns, kind_ns, sizeof kind_ns);
    for (unsigned i = 0; i < totals->sites->len; i++) {
        const struct site_total *total = &g_array_index(totals->sites, struct site_total, i);
        struct site_total *slow = &wanted[total->kind][total->site];

        g_assert_true(!kind_has(total->kind, TRAIT_LISTED) || total->count == slow->count);
        g_assert_cmpint(total->total_ns, ==, slow->total_ns);
        g_assert_cmpint(total->longest_ns, ==, slow->longest_ns);
        slow->count = 0;
    }
    for (int kind = 1; kind < KIND_COUNT; kind++)
        for (int site = 0; kind_has(kind, TRAIT_LISTED) && site <= RANDOM_SITES; site++)
            g_assert_cmpuint(wanted[kind][site].count, ==, 0);
    lane_totals_free(totals);
}

static void test_round_trip(void)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct construction *c = construct_in_blocks(NULL, 1 + seed * seed % 200);
        g_autoptr(GArray) all = random_lane(c, random, RECORDS);
        struct trace *trace = construct_open(c, event_at(all, all->len - 1)->time_ns);

        assert_range(lane_of(trace, 0), all, 0, INT64_MAX);
        assert_totals(lane_of(trace, 0), all);
        for (int i = 0; i < 20; i++) {
            const int first = g_rand_int_range(random, 0, (int)all->len);
            const int64_t from = event_at(all, first)->time_ns;
            const int64_t to =
                event_at(all, g_rand_int_range(random, first, (int)all->len))->time_ns;

            assert_range(lane_of(trace, 0), all, from - (i % 2 && from > 0), to + 1);
        }
        trace_free(trace);
    }
}

static void test_the_window_clips_the_timeline_but_not_the_totals(void)
{
    struct construction *c = construct_new(NULL);

    BEGIN(c, 0, 10, KIND_MASKED, 0);
    INSTANT(c, 0, 20, KIND_MARK, 0);
    INSTANT(c, 0, 40, KIND_MARK, 0);
    INSTANT(c, 0, 41, KIND_MARK, 0);
    c->status = (struct status_chunk){STATUS_RECORD_LIMIT, 21, 40};
    struct trace *trace = construct_open(c, 100);
    g_autoptr(GArray) read = read_all(lane_cursor_new(lane_of(trace, 0), 0, INT64_MAX));
    struct lane_totals *totals = lane_totals_new(lane_of(trace, 0));

    g_assert_cmpuint(read->len, ==, 3);
    g_assert_cmpint(event_at(read, 0)->time_ns, ==, 21);
    g_assert_cmpint(event_at(read, 2)->time_ns, ==, 40);
    g_assert_cmpint(event_at(read, 2)->span.flags, ==, SPAN_BEGAN_EARLIER | SPAN_GOES_ON);
    g_assert_cmpuint(totals->records, ==, 1);
    g_assert_cmpint(g_array_index(totals->sites, struct site_total, 0).total_ns, ==, 90);
    g_assert_cmpuint(g_array_index(totals->sites, struct site_total, 1).count, ==, 3);
    g_assert_cmpuint(totals->open_at_end->len, ==, 1);
    lane_totals_free(totals);
    trace_free(trace);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/reading/round-trip", test_round_trip);
    g_test_add_func("/reading/window", test_the_window_clips_the_timeline_but_not_the_totals);
    return g_test_run();
}
