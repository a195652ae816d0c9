#include <string.h>

#include "trace/classic/classic.h"
#include "trace/cursor.h"

enum { RECORDS = 64 * 6, BLOCK_RECORDS = 64 };

static void put_record(guint8 *at, bool is_mpi, unsigned processor, unsigned type, double seconds)
{
    guint64 bits = 0;

    memcpy(&bits, &seconds, sizeof bits);
    bits = GUINT64_TO_BE(bits);
    memcpy(at + 8, &bits, sizeof bits);
    at[is_mpi ? 2 : 0] = (guint8)type;
    at[1] = (guint8)processor;
}

static void assert_balanced(const struct lane *lane)
{
    struct lane_cursor *cursor = lane_cursor_new(lane, 0, INT64_MAX);
    struct event event;
    int64_t time_ns = 0;
    int open = 0;

    while (lane_cursor_next(cursor, &event)) {
        g_assert_cmpint(event.time_ns, >=, time_ns);
        time_ns = event.time_ns;
        open += (event.edge == EDGE_BEGIN) - (event.edge == EDGE_END);
        g_assert_cmpint(open, >=, 0);
    }
    g_assert_cmpint(open, ==, 0);
    lane_cursor_free(cursor);
}

/* Nested teams share a row, so any order of records can occur in a real log. */
static void test_any_order(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 40; round++) {
        guint8 log[RECORDS * CLASSIC_RECORD_BYTES] = {0};
        bool is_mpi = round % 2;

        put_record(log, is_mpi, 0, is_mpi ? 1 : 2, 0);
        for (unsigned i = 1; i < RECORDS; i++)
            put_record(log + i * CLASSIC_RECORD_BYTES, is_mpi, i / (2 * BLOCK_RECORDS),
                       g_rand_int_range(random, is_mpi ? 10 : 1, is_mpi ? 34 : 19),
                       i + g_rand_double_range(random, -2, 2));

        g_autoptr(GBytes) bytes = g_bytes_new(log, sizeof log - round);
        struct trace *trace = trace_open_bytes("any.log", bytes, NULL);
        const struct run *run = trace_newest_run(trace);

        g_assert_cmpuint(run->processes->len, ==, is_mpi ? 3 : 1);
        for (guint i = 0; i < run->processes->len; i++) {
            const struct process *process = run_process(run, i);

            g_assert_false(process->damaged);
            g_assert_cmpuint(process->lanes->len, ==, is_mpi ? 1 : 3);
            for (guint j = 0; j < process->lanes->len; j++)
                assert_balanced(process_lane(process, j));
        }
        trace_free(trace);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/classic/any-order", test_any_order);
    return g_test_run();
}
