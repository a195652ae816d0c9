/* Ranges, truncation, pauses, several processes, classic logs, and stopping early. */
#include <malloc.h>

#include "../../construct_mpi.h"
#include "../../scratch.h"
#include "scenes.h"

static void test_range(void)
{
    struct scene s = scene_new(2);

    scene_report(&s, parallel_loop(&s, 100, scene_line(&s, 7), 300, 100));
    ASSERT_CLASSES(scene_range(&s, 50, 250), .work = 300, .serial = 50, .imbalance = 50);
    ASSERT_CLASSES(scene_range(&s, 250, 350), .work = 100, .imbalance = 100);
    ASSERT_CLASSES(scene_range(&s, 0, 60), .work = 60, .serial = 60);
    g_assert_cmpint(scene_range(&s, 350, 9000)->covered_ns, ==, MS(50));
    g_assert_cmpint(scene_range(&s, 500, 600)->covered_ns, ==, 0);
    scene_clear(&s);
}

static void test_truncation_and_pause(void)
{
    struct scene s = scene_new(2);
    uint32_t site = scene_line(&s, 7);

    parallel_loop(&s, 0, site, 30, 10);
    trace_writer_describe(s.c->writer, &(struct metadata){CHUNK_PAUSE, .pause = {MS(40), MS(90)}});
    parallel_loop(&s, 100, site, 300, 100);
    s.c->status = (struct status_chunk){.flags = STATUS_RECORD_LIMIT, .window_end = MS(250)};
    const struct report *report = scene_report(&s, 1000);

    g_assert_cmpint(report->wall_ns, ==, MS(1000));
    g_assert_cmpint(report->covered_ns, ==, MS(200));
    ASSERT_CLASSES(report, .work = 310, .serial = 20, .imbalance = 70);
    g_assert_cmpint(report_finding(report, 0)->worst.start_ns, ==, MS(100));
    scene_clear(&s);
}

static void test_threads_come_and_go(void)
{
    struct scene s = scene_new(1);

    for (unsigned i = 1; i <= 4; i++) {
        construct_thread(s.c, i, ROLE_INITIAL, MS(20 * i - 10), NULL);
        INSTANT(s.c, i, MS(20 * i - 10), KIND_CPU, 0, 0);
        trace_writer_end_thread(s.c->writer, i, MS(20 * i + 10));
    }
    construct_thread(s.c, 5, ROLE_HELPER, 0, NULL);
    const struct report *report = scene_report(&s, 100);

    g_assert_cmpuint(report->threads, ==, 2);
    ASSERT_CLASSES(report, .work = 180, .serial = 20);
    scene_clear(&s);
}

/* Two processes, each with a loop of 300 and 100 ms. */
static void check_processes(bool are_ranks, int second_start, unsigned threads, double gain,
                            struct shares expected)
{
    char *directory = scratch_new();

    for (unsigned i = 0; i < 2; i++) {
        struct scene s = scene_of((struct process_chunk){.pid = 100 + i,
                                                         .rank_plus_one = are_ranks ? i + 1 : 0,
                                                         .epoch_ns = MS(1000 + i * second_start)},
                                  2);

        scratch_save(directory, i, s.c, AT(parallel_loop(&s, 0, scene_line(&s, 7), 300, 100)));
    }
    struct scene run = {.trace = scratch_open(directory)};
    const struct report *report = scene_range(&run, 0, 10000);

    g_assert_cmpuint(report->threads, ==, threads);
    assert_shares(report, expected);
    g_assert_cmpint(report->absent_ns, ==, AT(expected.serial));
    g_assert_cmpstr(evidence_of(assert_finding(report, 0, CAUSE_IMBALANCE, 7, 400, gain)), ==,
                    "Thread 0 does 1.5x the mean work, and the most in 2 of 2 runs across 2 "
                    "processes.");
    scene_clear(&run);
    scratch_free(directory);
}

static void test_processes(void)
{
    check_processes(true, 10, 4, 100, (struct shares){.work = 800, .imbalance = 400, .serial = 40});
    check_processes(false, 0, 4, 100, (struct shares){.work = 800, .imbalance = 400});
    check_processes(false, 310, 2, 200,
                    (struct shares){.work = 800, .imbalance = 400, .serial = 20});
}

/* The child works in place of a thread that its parent has lost, and counts as idle in MPI. */
static void test_a_child_takes_the_place_of_a_thread(void)
{
    char *directory = scratch_new();
    struct scene parent =
        scene_of((struct process_chunk){.pid = 100, .rank_plus_one = 1, .epoch_ns = MS(1000)}, 2);
    struct scene child =
        scene_of((struct process_chunk){.pid = 101, .rank_plus_one = 1, .epoch_ns = MS(1020)}, 1);

    BEGIN(parent.c, 0, 0, KIND_MPI, construct_call_site(parent.c, 7, "MPI_Init"), 0);
    END(parent.c, 0, MS(100), KIND_MPI);
    trace_writer_end_thread(parent.c->writer, 1, MS(10));
    scratch_save(directory, 0, parent.c, MS(100));
    scratch_save(directory, 1, child.c, MS(80));
    struct scene run = {.trace = scratch_open(directory)};

    ASSERT_CLASSES(scene_range(&run, 0, 100), .work = 80, .mpi = 120);
    scene_clear(&run);
    scratch_free(directory);
}

static void test_no_openmp_thread(void)
{
    struct scene s = {.c = construct_new(NULL)};

    construct_thread(s.c, 0, ROLE_OTHER, 0, NULL);
    INSTANT(s.c, 0, MS(1), KIND_MARK, construct_name(s.c, 0, "here", NULL));
    const struct report *report = scene_report(&s, 100);

    g_assert_cmpuint(report->threads, ==, 0);
    g_assert_true(isnan(report_efficiency(report).overall) &&
                  isnan(report_efficiency(report).serial));
    g_assert_cmpint(report->critical_path_ns, ==, NOT_MEASURED);
    scene_clear(&s);
}

/* The helpers never work at once, but the first is at the barrier while the second works. */
static void test_classic_with_a_helper(void)
{
    struct scene s = scene_of((struct process_chunk){.flags = PROCESS_CLASSIC}, 2);

    construct_thread(s.c, 2, ROLE_HELPER, 0, NULL);
    RECORD(s.c, 2, MS(10), EDGE_BEGIN, KIND_PARALLEL, 0, 0, 2, 0);
    END(s.c, 2, MS(20), KIND_PARALLEL);
    construct_thread(s.c, 3, ROLE_HELPER, 0, NULL);
    RECORD(s.c, 3, MS(30), EDGE_BEGIN, KIND_PARALLEL, 0, 0, 3, 0);
    END(s.c, 3, MS(40), KIND_PARALLEL);
    RECORD(s.c, 1, MS(10), EDGE_BEGIN, KIND_PARALLEL, 0, 0, 1, 0);
    END(s.c, 1, MS(90), KIND_PARALLEL);
    g_assert_cmpuint(scene_report(&s, 100)->threads, ==, 4);
    assert_exact_sum(s.report);
    scene_clear(&s);
}

static size_t heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();

    return heap.uordblks + heap.hblkhd;
}

static void note_heap(double done, void *most_bytes)
{
    (void)done;
    *(size_t *)most_bytes = MAX(*(size_t *)most_bytes, heap_bytes());
}

/* One that has ended keeps its row of figures, and no cursor, frames or team. */
static void test_memory_follows_living_threads(void)
{
    enum { THREADS = 8000, MOST_BYTES_EACH = 1000 };
    struct scene s = scene_new(1);
    const uint32_t site = scene_line(&s, 7);

    for (unsigned i = 1; i <= THREADS; i++) {
        construct_thread(s.c, i, ROLE_INITIAL, MS(2 * i), NULL);
        RECORD(s.c, i, MS(2 * i), EDGE_BEGIN, KIND_PARALLEL, site, i, 0, 1);
        END(s.c, i, MS(2 * i + 1), KIND_PARALLEL);
        trace_writer_end_thread(s.c->writer, i, MS(2 * i + 1));
    }
    s.trace = construct_open(s.c, MS(2 * THREADS + 2));
    const size_t before_bytes = heap_bytes();
    size_t most_bytes = before_bytes;

    s.report = report_new(
        trace_newest_run(s.trace),
        &(struct report_options){.to_ns = INT64_MAX, .progress = note_heap, .context = &most_bytes},
        NULL);
    g_assert_cmpuint(most_bytes - before_bytes, <, THREADS * MOST_BYTES_EACH);
    g_assert_cmpuint(s.report->threads, ==, 2);
    g_assert_cmpint(report_thread(s.report, THREADS)->work_ns, ==, MS(1));
    g_assert_cmpint(site_at_line(s.report, 7)->time_ns[CLASS_WORK], ==, MS(THREADS));
    scene_clear(&s);
}

static void test_classic(void)
{
    struct scene s = scene_of((struct process_chunk){.flags = PROCESS_CLASSIC}, 2);

    for (unsigned i = 0; i < 2; i++) {
        double done = i == 0 ? 200 : 400;

        RECORD(s.c, i, MS(100), EDGE_BEGIN, KIND_PARALLEL, 0, 0, i, 0);
        BEGIN(s.c, i, MS(110), KIND_CRITICAL, 0, 0);
        ACQUIRED(s.c, i, MS(110), KIND_CRITICAL);
        END(s.c, i, MS(150), KIND_CRITICAL);
        END(s.c, i, AT(done), KIND_PARALLEL);
        arrive(&s, i, done, 0, BARRIER_CLOSING);
    }
    release_team(&s, 400);
    const struct report *report = scene_report(&s, 450);

    ASSERT_CLASSES(report, .work = 550, .serial = 150, .imbalance = 200);
    g_assert_false(report->measured[CLASS_LOCK]);
    g_assert_false(report->measured[CLASS_LIMITED]);
    g_assert_cmpint(report->critical_path_ns, ==, MS(450));
    assert_finding(report, 0, CAUSE_IMBALANCE, 0, 200, 100);
    scene_clear(&s);
}

struct watcher {
    double latest;
    double cancel_above;
    gint cancel;
};

static void watch(double fraction, void *context)
{
    struct watcher *watcher = context;

    g_assert_cmpfloat(fraction, >=, watcher->latest);
    watcher->latest = fraction;
    g_atomic_int_set(&watcher->cancel, fraction > watcher->cancel_above);
}

static void test_progress_and_cancelling(void)
{
    struct scene s = scene_new(2);
    uint32_t site = scene_line(&s, 7);
    struct watcher watcher = {.cancel_above = 1};
    struct report_options options = {0, INT64_MAX, &watcher.cancel, watch, &watcher};
    g_autoptr(GError) error = NULL;

    for (int i = 0; i < 10000; i++)
        parallel_loop(&s, i, site, 1, 0.5);
    const struct run *run = scene_report(&s, 10000)->run;

    report_free(report_new(run, &options, &error));
    g_assert_no_error(error);
    g_assert_cmpfloat(watcher.latest, ==, 1);
    watcher = (struct watcher){.cancel_above = 0.1};
    g_assert_null(report_new(run, &options, &error));
    g_assert_nonnull(error);
    scene_clear(&s);
}

static void test_too_much_thread_time(void)
{
    struct scene s = scene_new(300);
    g_autoptr(GError) error = NULL;

    s.trace = construct_open(s.c, MAX_TIME - 1);
    g_assert_null(report_new(trace_newest_run(s.trace), NULL, &error));
    g_assert_true(g_str_has_suffix(error->message, "choose a shorter range"));
    ASSERT_CLASSES(scene_range(&s, 0, 1), .work = 1, .serial = 299);
    scene_clear(&s);
}

void add_window_tests(void)
{
    g_test_add_func("/window/range", test_range);
    g_test_add_func("/window/truncation-and-pause", test_truncation_and_pause);
    g_test_add_func("/window/threads-come-and-go", test_threads_come_and_go);
    g_test_add_func("/window/processes", test_processes);
    g_test_add_func("/window/a-child-takes-the-place-of-a-thread",
                    test_a_child_takes_the_place_of_a_thread);
    g_test_add_func("/window/no-openmp-thread", test_no_openmp_thread);
    g_test_add_func("/window/classic", test_classic);
    g_test_add_func("/window/classic-with-a-helper", test_classic_with_a_helper);
    g_test_add_func("/window/memory-follows-living-threads", test_memory_follows_living_threads);
    g_test_add_func("/window/progress-and-cancelling", test_progress_and_cancelling);
    g_test_add_func("/window/too-much-thread-time", test_too_much_thread_time);
}
