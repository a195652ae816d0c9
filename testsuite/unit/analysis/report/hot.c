/* Hot lines, from constructed stack samples. */
#include <string.h>

#include "analysis/hot/blame.h"
#include "present/report/hot_lines.h"
#include "stacks.h"

static void test_each_sample_counts_where_it_fell(void)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;
    const uint32_t first = scene_line(&s->scene, 10);
    const uint32_t second = scene_line(&s->scene, 20);
    const uint64_t fork = foreign(s, own(s, 0, 9, "GOMP_parallel"), RUNTIME, "GOMP_parallel", NULL);
    const uint64_t worker = worker_base(s);

    parallel_loop(&s->scene, 100, first, 100, 20);
    parallel_loop(&s->scene, 400, second, 50, 50);
    RUNNING(s, 0, 50, 100, own(s, 0, 5, NULL));
    RUNNING(s, 0, 150, 99, own(s, fork, 11, NULL));
    RUNNING(s, 1, 119.999, 20, own(s, worker, 12, NULL));
    RUNNING(s, 1, 120.001, 80, own(s, worker, 13, NULL)); /* waiting, whatever its stack says */
    RUNNING(s, 0, 300, 200, own(s, 0, 15, NULL));
    RUNNING(s, 1, 300, 200, worker);
    RUNNING(s, 1, 420, 50, own(s, worker, 21, NULL));
    const struct report *report = report_of(s, 450, 2);

    assert_lines(hot_of_run(report->hot), "15 - 200, 5 - 100, 11<10 - 99, 21<20 - 50, 12<10 - 20");
    assert_lines(hot_of_site(report->hot, site_at_line(report, 10)->site),
                 "11<10 - 99, 12<10 - 20");
    assert_lines(hot_of_finding(report->hot, assert_finding(report, 0, CAUSE_SERIAL, 20, 200, 100)),
                 "15 - 200");
    assert_lines(hot_of_finding(report->hot, assert_finding(report, 1, CAUSE_SERIAL, 10, 100, 50)),
                 "5 - 100");
    assert_lines(hot_of_run(scene_range(&s->scene, 110, 160)->hot), "11<10 - 99, 12<10 - 20");
    scene_clear(&s->scene);
}

/* gcc's static loops have no events, so their work is the region's and their losses a barrier's. */
static void test_a_barrier_has_the_lines_of_its_phase(void)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;
    const uint32_t barrier = scene_line(&s->scene, 14);

    fork_team(&s->scene, 0, scene_line(&s->scene, 10));
    arrive(&s->scene, 0, 10, barrier, BARRIER_EXPLICIT);
    arrive(&s->scene, 1, 100, barrier, BARRIER_EXPLICIT);
    release_team(&s->scene, 100);
    arrive(&s->scene, 0, 150, 0, BARRIER_CLOSING);
    arrive(&s->scene, 1, 150, 0, BARRIER_CLOSING);
    join_team(&s->scene, 150);
    for (int i = 0; i < 4; i++)
        RUNNING(s, 1, 50 + i, 25, own(s, worker_base(s), 13, NULL));
    RUNNING(s, 1, 120, 50, own(s, worker_base(s), 16, NULL));
    const struct report *report = report_of(s, 150, 1);
    const struct finding *finding = assert_finding(report, 0, CAUSE_IMBALANCE, 14, 90, 45);
    g_autofree char *text = finding_hot_text(report, finding);
    int64_t time_ns[8] = {0};

    assert_lines(hot_of_finding(report->hot, finding), "13<10 - 100");
    g_assert_cmpstr(text, ==, "100% of the time there is at solve.c:13 in solve.");
    hot_spread_over_source(report->hot, site_at_line(report, 10)->site, time_ns, 8);
    g_assert_cmpmem(time_ns, sizeof time_ns, ((int64_t[8]){[3] = AT(100), [6] = AT(50)}),
                    sizeof time_ns);
    memset(time_ns, 0, sizeof time_ns);
    hot_spread_over_source(report->hot, site_at_line(report, 10)->site, time_ns, 5);
    g_assert_cmpmem(time_ns, sizeof time_ns, ((int64_t[8]){[3] = AT(100)}), sizeof time_ns);
    scene_clear(&s->scene);
}

static void test_workers_borrow_the_nearest_call(void)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;
    const uint32_t region = construct_site(s->scene.c, NULL, 0, "exec_blas");
    const uint64_t kernel = foreign(s, worker_base(s), BLAS, "kernel", NULL);
    static const char *const entries[] = {"dgemm", "dsyrk"};

    for (unsigned i = 0; i < 2; i++) {
        const uint64_t entry = foreign(s, own(s, 0, 7 + i, entries[i]), BLAS, "inner_name", NULL);

        parallel_loop(&s->scene, 100 * i, region, 10, 100);
        RUNNING(s, 0, 100 * i + 50, 90, foreign(s, entry, RUNTIME, "GOMP_parallel", NULL));
        RUNNING(s, 1, 100 * i + 40, 30 + i, kernel);
        RUNNING(s, 1, 100 * i + 60, 30, kernel);
    }
    assert_lines(hot_of_run(report_of(s, 200, 1)->hot), "8 dsyrk 61, 7 dgemm 60");
    scene_clear(&s->scene);
}

static void test_callees(void)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;
    const struct code_line inlined[] = {{"/usr/include/c++/12/mutex", "std::mutex::lock", 100},
                                        {"/src/solve.c", "solve", 3, true}};
    const uint64_t locking = add_frame(s, 0, APP, (struct code){.line_count = 2, .lines = inlined});

    RUNNING(s, 0, 1, 60, foreign(s, own(s, 0, 1, "memcpy"), LIBC, "__memcpy_avx2", NULL));
    RUNNING(s, 0, 2, 40, own(s, 0, 1, NULL));
    RUNNING(s, 0, 3, 45, foreign(s, own(s, 0, 2, "sin"), LIBC, NULL, NULL));
    RUNNING(s, 0, 4, 45, foreign(s, own(s, 0, 2, "cos"), LIBC, NULL, NULL));
    add_sample(s, 0, 5, 80, foreign(s, locking, LIBC, "futex_wait", NULL), SAMPLE_ASLEEP);
    RUNNING(s, 0, 6, 70, foreign(s, own(s, 0, 4, "GOMP_atomic_start"), RUNTIME, NULL, NULL));
    RUNNING(s, 0, 7, 60, foreign(s, own(s, 0, 5, NULL), BLAS, "through_a_pointer", NULL));
    /* The recorder's own time is nobody's line. */
    RUNNING(s, 0, 8, 50,
            foreign(s, foreign(s, own(s, 0, 6, NULL), RECORDER, NULL, "read"), LIBC, NULL, NULL));
    const struct report *report = report_of(s, 10, 1);
    g_autoptr(GArray) lines = hot_of_run(report->hot);

    g_assert_cmpint(hot_line_at(lines, 2)->asleep_ns, ==, AT(80));
    assert_lines(g_steal_pointer(&lines), "1 memcpy 100, 2 - 90, 3 std::mutex::lock 80, "
                                          "4 GOMP_atomic_start 70, 5 through_a_pointer 60");
    scene_clear(&s->scene);
}

static void test_a_delay_is_blamed_on_its_own_lines(void)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;

    parallel_loop(&s->scene, 0, scene_line(&s->scene, 10), 500, 500);
    for (int i = 1; i <= 3; i++) {
        RUNNING(s, 0, 10 * i, 100, own(s, 0, 11, NULL));
        add_sample(s, 0, 10 * i + 1, 30, own(s, 0, 12, NULL), SAMPLE_ASLEEP);
        add_sample(s, 0, 10 * i + 2, 10, own(s, 0, 13, NULL), SAMPLE_IN_KERNEL);
    }
    const struct report *report = report_of(s, 500, 1);
    struct finding finding = {CAUSE_BLOCKED, .site = site_at_line(report, 10)->site};

    assert_lines(lines_to_blame(report->hot, &finding).lines, "12<10 - 90");
    finding.cause = CAUSE_KERNEL;
    assert_lines(lines_to_blame(report->hot, &finding).lines, "13<10 - 30");
    finding.cause = CAUSE_CONTENTION;
    assert_lines(lines_to_blame(report->hot, &finding).lines, "12<10 - 90, 13<10 - 30");

    g_autofree char *text = finding_hot_text(report, &finding);
    g_assert_cmpstr(text, ==, "75% of that is at solve.c:12 in solve.");
    scene_clear(&s->scene);
}

static void test_without_the_users_code(void)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;
    const uint64_t interpreter = foreign(s, 0, PYTHON, "evaluate", NULL);
    const uint64_t entry = foreign(s, interpreter, BLAS, "dgemm", NULL);

    RUNNING(s, 0, 1, 30, foreign(s, entry, BLAS, "kernel", NULL));
    RUNNING(s, 0, 2, 20, foreign(s, foreign(s, entry, BLAS, NULL, NULL), LIBC, "memset", NULL));
    RUNNING(s, 0, 3, 40, foreign(s, interpreter, BLAS, "ddot", NULL));
    RUNNING(s, 0, 4, 10, interpreter);
    RUNNING(s, 0, 5, 10, foreign(s, interpreter, LIBC, "malloc", NULL));
    assert_lines(hot_of_run(report_of(s, 10, 1)->hot), "0 dgemm 50, 0 ddot 40, 0 - 20");
    scene_clear(&s->scene);
}

static void test_beyond_the_timeline_the_stack_tells(void)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;
    const uint64_t fork = foreign(s, own(s, 0, 9, "GOMP_parallel"), RUNTIME, NULL, NULL);
    const uint64_t barrier = foreign(s, own(s, fork, 12, "GOMP_barrier"), RUNTIME, NULL, "syscall");

    parallel_loop(&s->scene, 0, scene_line(&s->scene, 10), 10, 10);
    s->scene.c->status = (struct status_chunk){STATUS_RECORD_LIMIT, .window_end = AT(10)};
    RUNNING(s, 0, 50, 40, barrier);
    add_sample(s, 0, 60, 40, foreign(s, barrier, LIBC, "syscall", NULL), SAMPLE_ASLEEP);
    RUNNING(s, 1, 50, 30, own(s, worker_base(s), 11, NULL));
    /* A body that ends in a call jumps to it. */
    RUNNING(s, 1, 60, 20, foreign(s, worker_base(s), LIBC, "memset", NULL));
    const struct report *report = report_of(s, 100, 1);

    assert_lines(hot_of_run(report->hot), "11<9 - 30, 9 memset 20");
    assert_lines(hot_of_site(report->hot, site_at_line(report, 10)->site), "11<9 - 30");
    scene_clear(&s->scene);
}

static void test_a_pause_has_no_samples(void)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;

    trace_writer_describe(s->scene.c->writer,
                          &(struct metadata){CHUNK_PAUSE, .pause = {AT(20), AT(40)}});
    for (unsigned i = 1; i <= 3; i++)
        RUNNING(s, 0, 20 * i - 10, 10 + i, own(s, 0, i, NULL));
    assert_lines(hot_of_run(report_of(s, 60, 1)->hot), "3 - 13, 1 - 11");
    scene_clear(&s->scene);
}

/* "LABEL MILLISECONDS(CHILD, CHILD)" */
static void append_flame(GString *text, const struct flame *flame)
{
    g_autofree char *label = flame_label(flame);

    g_string_append_printf(text, "%s %g", label, (double)flame->line.time_ns / 1e6);
    for (size_t i = 0; i < flame->children->len; i++) {
        g_assert_true(flame_child(flame, i)->parent == flame);
        g_string_append(text, i == 0 ? "(" : ", ");
        append_flame(text, flame_child(flame, i));
    }
    g_string_append(text, flame->children->len > 0 ? ")" : "");
}

static void assert_flame(const struct report *report, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct flame *root = flame_new(report->hot);

    append_flame(text, root);
    flame_free(root);
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_flame(void)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;
    const struct code_line call[] = {{"/src/main.c", "main", 7, true}};
    const uint64_t main_frame = add_frame(s, 0, APP, (struct code){.line_count = 1, .lines = call});

    RUNNING(s, 0, 1, 5, main_frame);
    RUNNING(s, 0, 2, 30, own(s, main_frame, 11, NULL));
    RUNNING(s, 0, 3, 20, own(s, own(s, main_frame, 14, NULL), 11, NULL)); /* it calls itself */
    RUNNING(s, 0, 4, 40, foreign(s, own(s, main_frame, 12, "memcpy"), LIBC, NULL, NULL));
    RUNNING(s, 0, 5, 15, own(s, main_frame, 12, NULL));
    RUNNING(s, 0, 6, 8, foreign(s, foreign(s, 0, PYTHON, "evaluate", NULL), BLAS, "ddot", NULL));
    assert_flame(report_of(s, 10, 1),
                 "all 118(main 110(solve 105(solve.c:12 55(memcpy 40), solve.c:11 50), "
                 "main.c:7 5), ddot 8)");
    assert_flame(scene_range(&s->scene, 1.5, 2.5), "all 30(main 30(solve 30(solve.c:11 30)))");
    assert_flame(scene_range(&s->scene, 7, 9), "all 0");
    scene_clear(&s->scene);
}

void add_hot_tests(void)
{
    g_test_add_func("/hot/each-sample-counts-where-it-fell", test_each_sample_counts_where_it_fell);
    g_test_add_func("/hot/a-barrier-has-the-lines-of-its-phase",
                    test_a_barrier_has_the_lines_of_its_phase);
    g_test_add_func("/hot/workers-borrow-the-nearest-call", test_workers_borrow_the_nearest_call);
    g_test_add_func("/hot/flame", test_flame);
    g_test_add_func("/hot/callees", test_callees);
    g_test_add_func("/hot/a-delay-is-blamed-on-its-own-lines",
                    test_a_delay_is_blamed_on_its_own_lines);
    g_test_add_func("/hot/without-the-users-code", test_without_the_users_code);
    g_test_add_func("/hot/beyond-the-timeline-the-stack-tells",
                    test_beyond_the_timeline_the_stack_tells);
    g_test_add_func("/hot/a-pause-has-no-samples", test_a_pause_has_no_samples);
}
