/* A release that the runtime reports late never makes two threads hold one mutex. */
#include "construct.h"
#include "thinning.h"
#include "trace/dropped.h"
#include "trace/merge.h"

static struct process *only_process(const struct trace *trace)
{
    return run_process(trace_newest_run(trace), 0);
}

static void describe(GString *text, const struct event *event)
{
    g_string_append_printf(text, "%u%c%d@%d ", event->lane->number, "<>!="[event->edge],
                           (int)event -> span -> mutex.id, (int)event->time_ns);
}

/* Thread 0 reports both releases late, and out of order. */
static struct trace *late_releases(void)
{
    struct construction *c = construct_new(NULL);

    for (int mutex = 1; mutex <= 2; mutex++) {
        BEGIN(c, 0, mutex, KIND_LOCK, 0, mutex);
        ACQUIRED(c, 0, mutex, KIND_LOCK);
    }
    BEGIN(c, 0, 3, KIND_CRITICAL, 0, 3);
    ACQUIRED(c, 0, 3, KIND_CRITICAL);
    END(c, 0, 50, KIND_CRITICAL);
    RECORD(c, 0, 60, EDGE_END, KIND_LOCK, 0, 1);
    END(c, 0, 70, KIND_LOCK);
    BEGIN(c, 1, 5, KIND_CRITICAL, 0, 3);
    ACQUIRED(c, 1, 10, KIND_CRITICAL);
    END(c, 1, 11, KIND_CRITICAL);
    BEGIN(c, 1, 12, KIND_LOCK, 0, 1);
    ACQUIRED(c, 1, 20, KIND_LOCK);
    END(c, 1, 21, KIND_LOCK);
    return construct_open(c, 100);
}

static void test_holds_are_clipped(void)
{
    struct trace *trace = late_releases();
    struct merge *merge = merge_run(trace_newest_run(trace), 0, INT64_MAX);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) changed = g_array_new(FALSE, FALSE, sizeof(struct late_release));
    struct event event;

    while (merge_next(merge, &event))
        describe(text, &event);
    merge_free(merge);
    g_assert_cmpstr(text->str, ==,
                    "0<1@1 0=1@1 0<2@2 0=2@2 0<3@3 0=3@3 1<3@5 0>3@10 1=3@10 1>3@11 1<1@12 0>1@20 "
                    "1=1@20 1>1@21 0>2@70 ");

    process_settle_holds(only_process(trace), changed, NULL);
    g_assert_cmpuint(changed->len, ==, 2);
    struct lane_cursor *cursor =
        lane_cursor_new(process_lane(only_process(trace), 0), 15, INT64_MAX);
    for (g_string_truncate(text, 0); lane_cursor_next(cursor, &event);)
        describe(text, &event);
    g_assert_cmpstr(text->str, ==, "0<1@15 0=1@15 0<2@15 0=2@15 0>1@20 0>2@70 ");
    lane_cursor_free(cursor);
    trace_free(trace);
}

static char *describe_from(const struct process *process, int64_t from_ns)
{
    struct merge *merge = merge_process(process, from_ns, INT64_MAX);
    GString *text = g_string_new(NULL);

    for (struct event event; merge_next(merge, &event);)
        describe(text, &event);
    merge_free(merge);
    return g_string_free(text, FALSE);
}

/* Whichever lane is announced first, the older hold ends where the range starts. */
static void test_a_range_starts_within_an_overlap(void)
{
    for (unsigned older = 0; older < 2; older++) {
        struct construction *c = construct_new(NULL);
        g_autofree char *older_end = g_strdup_printf("%u>1@30 ", older);
        g_autofree char *newer_end = g_strdup_printf("%u>1@40 ", !older);

        BEGIN(c, older, 1, KIND_LOCK, 0, 1);
        ACQUIRED(c, older, 2, KIND_LOCK);
        BEGIN(c, older, 3, KIND_CRITICAL, 0, 2);
        END(c, older, 45, KIND_CRITICAL);
        END(c, older, 50, KIND_LOCK);
        BEGIN(c, !older, 10, KIND_LOCK, 0, 1);
        ACQUIRED(c, !older, 20, KIND_LOCK);
        END(c, !older, 40, KIND_LOCK);
        struct trace *trace = construct_open(c, 100);
        g_autofree char *text = describe_from(only_process(trace), 30);

        g_assert_nonnull(strstr(text, older_end));
        g_assert_nonnull(strstr(text, newer_end));
        trace_free(trace);
    }
}

/* Three threads take turns, and each reports its release long after the next has acquired. */
static struct trace *thinned_relay(int64_t turn_ns)
{
    enum { THREADS = 3, TURNS = 6000 };
    struct construction *c = construct_in_blocks(NULL, 100);

    for (int64_t turn = 0; turn < TURNS; turn++) {
        const unsigned thread = turn % THREADS;

        BEGIN(c, thread, turn * turn_ns + 1, KIND_LOCK, 0, 1);
        ACQUIRED(c, thread, turn * turn_ns + 2, KIND_LOCK);
        END(c, thread, (turn + 2) * turn_ns + turn_ns / 2, KIND_LOCK);
    }
    g_autoptr(GBytes) whole = construct_bytes(c, (TURNS + 3) * turn_ns);
    g_autoptr(GBytes) thinned = thinned_bytes(whole, 16, 200.0 * (double)turn_ns);

    return trace_open_bytes("thinned", thinned, NULL);
}

static void add_holds(GArray *holds, const struct lane *lane)
{
    struct lane_cursor *cursor = lane_cursor_new(lane, 0, INT64_MAX);
    struct interval hold = {-1};

    for (struct event event; lane_cursor_next(cursor, &event);) {
        if (event.edge == EDGE_ACQUIRED) {
            hold.start_ns = event.time_ns;
        } else if (event.edge == EDGE_END && hold.start_ns >= 0) {
            hold.end_ns = event.time_ns;
            g_array_append_val(holds, hold);
            hold.start_ns = -1;
        }
    }
    lane_cursor_free(cursor);
}

static void test_holds_are_settled_in_every_kept_stretch(void)
{
    for (int64_t turn_ns = US(10); turn_ns < US(20); turn_ns += US(1)) {
        struct trace *trace = thinned_relay(turn_ns);
        struct process *process = only_process(trace);
        g_autoptr(GArray) holds = g_array_new(FALSE, FALSE, sizeof(struct interval));

        g_assert_cmpuint(process_kept_count(process), >, 10);
        process_settle_holds(process, NULL, NULL);
        for (unsigned i = 0; i < process->lanes->len; i++)
            add_holds(holds, process_lane(process, i));
        g_assert_cmpuint(holds->len, >, 100);

        const struct interval *all = (const struct interval *)holds->data;
        for (unsigned i = 0; i < holds->len; i++)
            for (unsigned j = 0; j < i; j++)
                g_assert_true(all[i].end_ns <= all[j].start_ns || all[j].end_ns <= all[i].start_ns);
        trace_free(trace);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/holds/late-releases", test_holds_are_clipped);
    g_test_add_func("/holds/range-start", test_a_range_starts_within_an_overlap);
    g_test_add_func("/holds/kept-stretches", test_holds_are_settled_in_every_kept_stretch);
    return g_test_run();
}
