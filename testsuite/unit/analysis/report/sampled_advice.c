/* What samples add to a finding: its remedy, its name, or its share of a loss. */
#include "analysis/hot/hot.h"
#include "stacks.h"

/* A sample for every 10 ms. */
static void run_from_to(struct stacks *stacks, unsigned thread, int from, int to, uint64_t frame,
                        uint64_t flags)
{
    for (int at = from + 5; at < to; at += 10)
        add_sample(stacks, thread, at, 10, frame, flags);
}

/* Serial code spends 60 ms in `frame`, and 40 ms in the user's own code. */
static void assert_serial_remedy(struct stacks *s, uint64_t frame, enum remedy remedy)
{
    run_from_to(s, 0, 0, 60, frame, 0);
    run_from_to(s, 0, 60, 100, own(s, 0, 6, NULL), 0);
    parallel_loop(&s->scene, 100, scene_line(&s->scene, 10), 10, 10);
    g_assert_cmpint(assert_finding(report_of(s, 110, 1), 0, CAUSE_SERIAL, 10, 100, 50)->remedy, ==,
                    remedy);
    scene_clear(&s->scene);
}

static void test_serial_calls(void)
{
    static const struct {
        const char *callee;
        uint64_t module;
        enum remedy remedy;
    } cases[] = {
        {"exp", LIBC, REMEDY_PARALLELISE},          {"freeze", LIBC, REMEDY_PARALLELISE},
        {"free", LIBC, REMEDY_REUSE_MEMORY},        {"operator new[]", LIBC, REMEDY_REUSE_MEMORY},
        {"__fprintf_chk", LIBC, REMEDY_CHEAPER_IO}, {"_gfortran_st_write", LIBC, REMEDY_CHEAPER_IO},
        {"dlopen", LIBC, REMEDY_LOAD_LESS},         {"dgemm", BLAS, REMEDY_THREAD_LIBRARY},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct stacks s = stacks_new();

        assert_serial_remedy(
            &s, foreign(&s, own(&s, 0, 5, cases[i].callee), cases[i].module, NULL, NULL),
            cases[i].remedy);
    }
}

static void test_serial_python(void)
{
    for (int which = 0; which < 3; which++) {
        struct stacks s = stacks_new();
        const uint64_t script = foreign(&s, 0, PYTHON, "_PyEval_EvalFrameDefault", NULL);
        const uint64_t import =
            foreign(&s, script, PYTHON, "PyImport_ImportModuleLevelObject", NULL);

        if (which == 0)
            assert_serial_remedy(&s, foreign(&s, import, LIBC, "malloc", NULL), REMEDY_LOAD_LESS);
        else if (which == 1)
            assert_serial_remedy(&s, foreign(&s, script, PYTHON, "long_add", NULL),
                                 REMEDY_INTERPRET_LESS);
        else
            assert_serial_remedy(&s, foreign(&s, script, BLAS, "ddot", NULL),
                                 REMEDY_THREAD_LIBRARY);
    }
}

static void test_an_imbalance_has_the_lines_that_were_waited_for(void)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;

    parallel_loop(&s->scene, 0, scene_line(&s->scene, 10), 200, 300);
    run_from_to(s, 0, 0, 200, own(s, worker_base(s), 11, NULL), 0);
    run_from_to(s, 1, 0, 200, own(s, worker_base(s), 11, NULL), 0);
    run_from_to(s, 1, 200, 300, own(s, worker_base(s), 12, NULL), 0);
    const struct report *report = report_of(s, 300, 1);

    assert_lines(
        hot_of_finding(report->hot, assert_finding(report, 0, CAUSE_IMBALANCE, 10, 100, 50)),
        "12<10 - 100");
    scene_clear(&s->scene);
}

static void test_denormals(void)
{
    static const struct {
        uint64_t flags[2];
        enum remedy remedy;
    } cases[] = {
        {{SAMPLE_FLUSHES_DENORMALS, SAMPLE_MET_DENORMALS}, REMEDY_FLUSH_DENORMALS},
        {{SAMPLE_MET_DENORMALS, SAMPLE_FLUSHES_DENORMALS}, REMEDY_DYNAMIC},
        {{SAMPLE_FLUSHES_DENORMALS, 0}, REMEDY_DYNAMIC},
        {{0, SAMPLE_MET_DENORMALS}, REMEDY_DYNAMIC},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct stacks stacks = stacks_new();
        struct stacks *s = &stacks;

        parallel_loop(&s->scene, 0, scene_line(&s->scene, 10), 20, 200);
        run_from_to(s, 0, 0, 20, own(s, worker_base(s), 11, NULL), cases[i].flags[0]);
        run_from_to(s, 1, 0, 200, own(s, worker_base(s), 11, NULL), cases[i].flags[1]);
        g_assert_cmpint(
            assert_finding(report_of(s, 200, 1), 0, CAUSE_IMBALANCE, 10, 180, 90)->remedy, ==,
            cases[i].remedy);
        scene_clear(&s->scene);
    }
}

static uint64_t in_function(struct stacks *s, uint64_t caller, const char *function, unsigned line)
{
    const struct code_line lines[] = {{"/src/solve.c", function, line, true}};

    return add_frame(s, caller, APP, (struct code){.line_count = 1, .lines = lines});
}

/* The region at line 10 is called from lines 30, where it is even, and 31. Its body calls `body`.
 */
static void assert_wrapper_is_named(const char *body, const char *expected)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;
    const uint32_t region = construct_site(s->scene.c, "/src/solve.c", 10, "for_all");

    for (unsigned i = 0; i < 2; i++) {
        const uint64_t wrapper = in_function(s, in_function(s, 0, "main", 30 + i), "for_all", 10);
        const uint64_t loop =
            in_function(s, foreign(s, wrapper, RUNTIME, "GOMP_parallel", NULL), "for_all", 12);

        parallel_loop(&s->scene, 200 * i, region, i ? 120 : 200, i ? 20 : 200);
        run_from_to(s, 0, 200 * (int)i, i ? 320 : 200, in_function(s, loop, body, 40 + i), 0);
    }
    g_assert_cmpstr(where_of(assert_finding(report_of(s, 320, 1), 0, CAUSE_IMBALANCE, 10, 100, 50)),
                    ==, expected);
    scene_clear(&s->scene);
}

static void test_a_wrapper_is_named_by_its_call(void)
{
    assert_wrapper_is_named("operator()", "solve.c:31, in for_all");
    assert_wrapper_is_named("helper", "solve.c:10 for");
}

static void test_a_library_is_named_by_its_call(void)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;
    const uint64_t entry = foreign(s, own(s, 0, 7, "dgemm"), BLAS, "inner_name", NULL);

    parallel_loop(&s->scene, 0, construct_site(s->scene.c, NULL, 0, "exec_blas"), 200, 100);
    run_from_to(s, 0, 0, 200,
                foreign(s, foreign(s, entry, RUNTIME, "GOMP_parallel", NULL), BLAS, "kernel", NULL),
                0);
    g_assert_cmpstr(where_of(report_finding(report_of(s, 200, 1), 0)), ==, "solve.c:7, in dgemm");
    scene_clear(&s->scene);
}

static void test_page_faults_take_what_samples_show_to_be_theirs(void)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;
    const uint64_t body = own(s, worker_base(s), 11, NULL);

    fork_team(&s->scene, 0, scene_line(&s->scene, 10));
    for (unsigned t = 0; t < 2; t++) {
        read_stats(&s->scene, t, 200, 0, 200);
        read_usage(&s->scene, t, 200, (struct usage){100, .page_faults = 50000});
        arrive(&s->scene, t, 200 + 200 * t, 0, BARRIER_CLOSING);
    }
    join_team(&s->scene, 400);
    run_from_to(s, 1, 200, 350, body, SAMPLE_IN_KERNEL);
    run_from_to(s, 1, 350, 400, body, 0);
    run_from_to(s, 0, 400, 460, foreign(s, own(s, 0, 15, "free"), LIBC, NULL, NULL),
                SAMPLE_IN_KERNEL);
    run_from_to(s, 0, 460, 500, own(s, 0, 16, NULL), 0);
    const struct report *report = report_of(s, 500, 1);

    assert_finding(report, 0, CAUSE_KERNEL, 10, 200 + 150 + 2 * 60, 100 + 75 + 60);
    assert_finding(report, 1, CAUSE_IMBALANCE, 10, 50, 25);
    g_assert_cmpint(assert_finding(report, 2, CAUSE_SERIAL, 10, 40, 20)->remedy, ==,
                    REMEDY_PARALLELISE);
    scene_clear(&s->scene);
}

void add_sampled_advice_tests(void)
{
    g_test_add_func("/sampled-advice/serial-calls", test_serial_calls);
    g_test_add_func("/sampled-advice/serial-python", test_serial_python);
    g_test_add_func("/sampled-advice/lines-waited-for",
                    test_an_imbalance_has_the_lines_that_were_waited_for);
    g_test_add_func("/sampled-advice/denormals", test_denormals);
    g_test_add_func("/sampled-advice/wrapper", test_a_wrapper_is_named_by_its_call);
    g_test_add_func("/sampled-advice/library", test_a_library_is_named_by_its_call);
    g_test_add_func("/sampled-advice/page-faults",
                    test_page_faults_take_what_samples_show_to_be_theirs);
}
