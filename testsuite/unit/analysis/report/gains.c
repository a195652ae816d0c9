/* Gains, and the time in the runtime, the recorder and the kernel that only samples show. */
#include "stacks.h"

/* So many samples of 10 ms, of the two threads in turn, from `*at` on. */
static void add_samples(struct stacks *s, double *at, int count, uint64_t frame, uint64_t flags)
{
    for (int i = 0; i < count; i++) {
        add_sample(s, i % 2, *at, 10, frame, flags);
        *at += 1;
    }
}

static uint64_t calling(struct stacks *s, const char *callee, uint64_t module)
{
    return foreign(s, own(s, 0, 11, callee), module, NULL, NULL);
}

/* Two threads take so many chunks each, in 100 ms. */
static void chunked_loop(struct scene *scene, unsigned chunks)
{
    const uint32_t site = scene_line(scene, 10);

    fork_team(scene, 0, site);
    for (unsigned t = 0; t < 2; t++) {
        BEGIN(scene->c, t, 0, KIND_LOOP, site, 2 * chunks, SCHEDULE_DYNAMIC);
        for (unsigned i = 0; i < chunks; i++)
            BEGIN(scene->c, t, AT(100.0 * i / chunks), KIND_CHUNK, 0, 2 * i + t, 1);
        END(scene->c, t, AT(100), KIND_LOOP);
        arrive(scene, t, 100, site, BARRIER_CLOSING);
    }
    join_team(scene, 100);
}

static const struct report *sampled_loop(struct stacks *s, unsigned chunks, const char *callee,
                                         int in_runtime)
{
    double at = 1;

    chunked_loop(&s->scene, chunks);
    add_samples(s, &at, in_runtime, calling(s, callee, RUNTIME), 0);
    add_samples(s, &at, 20 - in_runtime, own(s, 0, 12, NULL), 0);
    return report_of(s, 100, 1);
}

static void test_a_chunk_costs_what_samples_show(void)
{
    struct stacks stacks = stacks_new();
    const struct report *report = sampled_loop(&stacks, 1000, "GOMP_loop_dynamic_next", 15);
    const struct finding *finding = assert_finding(report, 0, CAUSE_TOO_FINE, 10, 150.08, 75.04);

    ASSERT_CLASSES(report, .work = 50, .runtime = 150);
    g_assert_cmpfloat(finding->too_fine.cost_ns, ==, 75040);
    g_assert_cmpfloat_with_epsilon(finding->gain_above_ns,
                                   AT(hypot(10 * sqrt(15 * 7 / 24.0), 0.02)), 1);
    g_assert_cmpint(report_thread(report, 1)->work_ns, ==, AT(25));
    scene_clear(&stacks.scene);
}

static void test_samples_that_all_agree_leave_a_margin(void)
{
    struct stacks stacks = stacks_new();
    const struct report *report = sampled_loop(&stacks, 1000, "GOMP_loop_dynamic_next", 20);

    g_assert_cmpfloat_with_epsilon(
        assert_finding(report, 0, CAUSE_TOO_FINE, 10, 200, 100)->gain_below_ns,
        AT(10 * sqrt(20 * 2 / 24.0)), 1);
    scene_clear(&stacks.scene);
}

/* Without samples, chunks of 2 us may well be too fine. */
static void test_cheap_chunks_are_no_finding(void)
{
    struct stacks stacks = stacks_new();
    struct scene unsampled = scene_new(2);

    g_assert_cmpuint(sampled_loop(&stacks, 50000, "GOMP_loop_dynamic_next", 0)->findings->len, ==,
                     0);
    chunked_loop(&unsampled, 50000);
    g_assert_cmpfloat(
        assert_finding(scene_report(&unsampled, 100), 0, CAUSE_TOO_FINE, 10, 60, 30)->gain_below_ns,
        ==, AT(30));
    scene_clear(&unsampled);
    scene_clear(&stacks.scene);
}

static void test_what_the_program_asks_for_stays_work(void)
{
    static const char *const callees[] = {"omp_get_wtime", "GOMP_atomic_start", "__kmpc_alloc"};

    for (size_t i = 0; i < G_N_ELEMENTS(callees); i++) {
        struct stacks stacks = stacks_new();

        ASSERT_CLASSES(sampled_loop(&stacks, 1000, callees[i], 15), .work = 200);
        scene_clear(&stacks.scene);
    }
}

static void test_two_samples_prove_nothing(void)
{
    struct stacks stacks = stacks_new();

    ASSERT_CLASSES(sampled_loop(&stacks, 1000, "GOMP_loop_dynamic_next", 2), .work = 200);
    scene_clear(&stacks.scene);
}

/* Each thread makes a task every 10 us, in the region's own code, and runs it at once. */
static void test_creation_counts_for_the_task(void)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;
    const uint32_t task = scene_line(&s->scene, 11);
    double at = 1.005;

    fork_team(&s->scene, 0, scene_line(&s->scene, 10));
    for (unsigned t = 0; t < 2; t++) {
        for (unsigned i = 0; i < 10000; i++) {
            INSTANT(s->scene.c, t, US(10 * i), KIND_TASK_CREATE, task, 2 * i + t + 1,
                    TASK_UNDEFERRED);
            run_task(&s->scene, t, i / 100.0, i / 100.0 + 0.002, task, 2 * i + t + 1);
        }
        arrive(&s->scene, t, 100, 0, BARRIER_CLOSING);
    }
    join_team(&s->scene, 100);
    add_samples(s, &at, 12, calling(s, "__kmpc_omp_task_alloc", RUNTIME), 0);
    add_samples(s, &at, 4, own(s, 0, 10, NULL), 0);
    assert_finding(report_of(s, 100, 1), 0, CAUSE_TOO_FINE, 11, 120.8, 60.4);
    ASSERT_CLASSES(s->scene.report, .work = 80, .runtime = 120);
    scene_clear(&s->scene);
}

/* Writing a block shows as 20 ms, but samples find the recorder for 50. The rest is 60% runtime. */
static void test_the_tracer_is_no_part_of_a_gain(void)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;
    const uint32_t site = scene_line(&s->scene, 10);
    double at = 11;

    fork_team(&s->scene, 0, site);
    for (unsigned t = 0; t < 2; t++) {
        BEGIN(s->scene.c, t, 0, KIND_LOOP, site, 2000, SCHEDULE_DYNAMIC);
        BEGIN(s->scene.c, t, 0, KIND_FLUSH, 0);
        END(s->scene.c, t, AT(10), KIND_FLUSH);
        for (unsigned i = 0; i < 1000; i++)
            BEGIN(s->scene.c, t, AT(10 + 0.09 * i), KIND_CHUNK, 0, 2 * i + t, 1);
        END(s->scene.c, t, AT(100), KIND_LOOP);
        arrive(&s->scene, t, 100, site, BARRIER_CLOSING);
    }
    join_team(&s->scene, 100);
    add_samples(s, &at, 5, calling(s, "GOMP_loop_dynamic_next", RECORDER), 0);
    add_samples(s, &at, 9, calling(s, "GOMP_loop_dynamic_next", RUNTIME), 0);
    add_samples(s, &at, 6, own(s, 0, 12, NULL), 0);
    assert_finding(report_of(s, 100, 1), 0, CAUSE_TOO_FINE, 10, 90.08, 45.04);
    ASSERT_CLASSES(s->scene.report, .work = 60, .runtime = 90, .tracer = 50);
    g_assert_cmpint(report_untraced_ns(s->scene.report), ==, AT(75));
    scene_clear(&s->scene);
}

/* Chunks every 125 ns would come every 75 without records, but their counter needs 100. */
static void test_records_are_free_while_the_counter_is_awaited(void)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;
    const uint32_t site = scene_line(&s->scene, 10);

    fork_team(&s->scene, 0, site);
    for (unsigned t = 0; t < 2; t++) {
        BEGIN(s->scene.c, t, 0, KIND_LOOP, site, 8000, SCHEDULE_DYNAMIC);
        BEGIN(s->scene.c, t, 0, KIND_FLUSH, 0);
        END(s->scene.c, t, AT(0.4), KIND_FLUSH);
        for (unsigned i = 0; i < 4000; i++)
            BEGIN(s->scene.c, t, AT(0.4) + 150 * i, KIND_CHUNK, 0, 2 * i + t, 1);
        END(s->scene.c, t, AT(1), KIND_LOOP);
        arrive(&s->scene, t, 1, site, BARRIER_CLOSING);
    }
    join_team(&s->scene, 1);
    for (unsigned i = 0; i < 4; i++)
        RUNNING(s, i % 2, 0.41 + i / 10.0, 0.3, calling(s, "GOMP_loop_dynamic_next", RUNTIME));
    ASSERT_CLASSES(report_of(s, 1, 1), .runtime = 1.6, .tracer = 0.4);
    scene_clear(&s->scene);
}

/* The primary forks for 40 us while the worker waits, and that is 40 us of wall time, not 60. */
static void test_a_fork_is_gained_once(void)
{
    struct scene s = scene_new(2);
    const uint32_t site = scene_line(&s, 10);

    for (unsigned i = 0; i < 1000; i++) {
        BEGIN(s.c, 0, US(50 * i), KIND_FORK, site, i + 1);
        for (unsigned t = 0; t < 2; t++) {
            RECORD(s.c, t, US(50 * i + 40), EDGE_BEGIN, KIND_PARALLEL, site, i + 1, t, 2);
            arrive(&s, t, 0.05 * (i + 1), site, BARRIER_CLOSING);
        }
        join_team(&s, 0.05 * (i + 1));
    }
    assert_finding(scene_report(&s, 50), 0, CAUSE_TOO_FINE, 10, 80, 40);
    scene_clear(&s);
}

/* The fork's record takes the first 10 us of it, for which the three workers wait too. */
static void test_workers_wait_for_the_record_of_a_fork(void)
{
    struct scene s = scene_of((struct process_chunk){.record_cost_ps = 1000 * US(10)}, 4);
    const uint32_t site = scene_line(&s, 10);

    BEGIN(s.c, 0, 0, KIND_FORK, site, 1);
    for (unsigned t = 0; t < 4; t++) {
        RECORD(s.c, t, US(40), EDGE_BEGIN, KIND_PARALLEL, site, 1, t, 4);
        arrive(&s, t, 1, site, BARRIER_CLOSING);
    }
    join_team(&s, 1);
    ASSERT_CLASSES(scene_report(&s, 1), .work = 4 * 0.95, .runtime = 4 * 0.03, .tracer = 4 * 0.02);
    scene_clear(&s);
}

/*
 * Each thread has 40 ms of system time, and waits for 20 that could hold half of it. But samples
 * find 60 ms of the 80 in the program.
 */
static void assert_sampled_kernel_time(double arrival, uint64_t faults, double kernel)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;
    const uint32_t site = scene_line(&s->scene, 10);
    double at = 1;

    fork_team(&s->scene, 0, site);
    for (unsigned t = 0; t < 2; t++) {
        arrive(&s->scene, t, arrival, site, BARRIER_CLOSING);
        read_stats(&s->scene, t, 100, 0, 100);
        read_usage(&s->scene, t, 100, (struct usage){40, .page_faults = faults});
    }
    join_team(&s->scene, 100);
    add_samples(s, &at, 6, own(s, 0, 12, NULL), SAMPLE_IN_KERNEL);
    ASSERT_CLASSES(report_of(s, 100, 1), .work = 2 * arrival - kernel, .kernel = kernel,
                   .runtime = 200 - 2 * arrival);
    scene_clear(&s->scene);
}

/* A wait of 60 ms could hold all the system time, and only page faults vouch for it. */
static void test_samples_find_more_kernel_time(void)
{
    assert_sampled_kernel_time(80, 5000, 60);
    assert_sampled_kernel_time(40, 5000, 60);
    assert_sampled_kernel_time(40, 500, 20);
}

void add_gain_tests(void)
{
    g_test_add_func("/gains/a-chunk-costs-what-samples-show", test_a_chunk_costs_what_samples_show);
    g_test_add_func("/gains/samples-that-all-agree-leave-a-margin",
                    test_samples_that_all_agree_leave_a_margin);
    g_test_add_func("/gains/workers-wait-for-the-record-of-a-fork",
                    test_workers_wait_for_the_record_of_a_fork);
    g_test_add_func("/gains/cheap-chunks-are-no-finding", test_cheap_chunks_are_no_finding);
    g_test_add_func("/gains/what-the-program-asks-for-stays-work",
                    test_what_the_program_asks_for_stays_work);
    g_test_add_func("/gains/two-samples-prove-nothing", test_two_samples_prove_nothing);
    g_test_add_func("/gains/creation-counts-for-the-task", test_creation_counts_for_the_task);
    g_test_add_func("/gains/the-tracer-is-no-part-of-a-gain", test_the_tracer_is_no_part_of_a_gain);
    g_test_add_func("/gains/records-are-free-while-the-counter-is-awaited",
                    test_records_are_free_while_the_counter_is_awaited);
    g_test_add_func("/gains/a-fork-is-gained-once", test_a_fork_is_gained_once);
    g_test_add_func("/gains/samples-find-more-kernel-time", test_samples_find_more_kernel_time);
}
