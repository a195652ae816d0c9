/* Preemption, and the tracer's own cost. */
#include "scenes.h"

/* Each thread has 100 ms of work, and thread 1 shares its CPU with another process. */
static const struct report *share_a_cpu(struct scene *s)
{
    uint32_t site = scene_line(s, 7);

    fork_team(s, 0, site);
    read_stats(s, 0, 100, 0, 100);
    arrive(s, 0, 100, site, BARRIER_CLOSING);
    read_stats(s, 1, 200, 100, 100);
    arrive(s, 1, 200, site, BARRIER_CLOSING);
    join_team(s, 200.001);
    return scene_report(s, 200.001);
}

static void test_preemption_is_not_imbalance(void)
{
    struct scene s = scene_new(2);
    const struct report *report = share_a_cpu(&s);

    ASSERT_CLASSES(report, .work = 200, .preempted = 200, .runtime = 0.002);
    g_assert_cmpint(report->critical_path_ns, ==, MS(100));
    g_assert_cmpuint(report->findings->len, ==, 1);
    const struct finding *finding = assert_finding(report, 0, CAUSE_PREEMPTED, 7, 200, 100);
    g_assert_cmpuint(finding->worst.lane->number, ==, 1);
    g_assert_true(has_note(report, "thread 1 got 50% of what it asked for, thread 0 got 100%"));

    ASSERT_CLASSES(scene_range(&s, 150, 200.001), .work = 25, .preempted = 50, .imbalance = 25,
                   .runtime = 0.002);
    scene_clear(&s);
}

static void test_a_range_that_ends_before_the_reading(void)
{
    struct scene s = scene_new(2);

    share_a_cpu(&s);
    ASSERT_CLASSES(scene_range(&s, 0, 80), .work = 120, .preempted = 40);
    ASSERT_CLASSES(scene_range(&s, 40, 60), .work = 30, .preempted = 10);
    scene_clear(&s);
}

/* The longest single preemption is at start-up, but the region has lost more. */
static void test_the_worst_preemption_is_at_the_site_named(void)
{
    struct scene s = scene_new(2);
    const uint32_t site = scene_line(&s, 7);

    read_stats(&s, 0, 50, 40, 10);
    for (int at = 50; at < 200; at += 50) {
        fork_team(&s, at, site);
        for (unsigned thread = 0; thread < 2; thread++) {
            read_stats(&s, thread, at + 50, 20, 30);
            arrive(&s, thread, at + 50, site, BARRIER_CLOSING);
        }
        join_team(&s, at + 50);
    }
    const struct finding *finding = report_finding(scene_report(&s, 200), 0);

    g_assert_true(finding->cause == CAUSE_PREEMPTED && finding->site->line == 7);
    g_assert_cmpint(finding->worst.start_ns, >=, MS(50));
    scene_clear(&s);
}

static void test_more_threads_than_cpus(void)
{
    struct scene s = scene_of((struct process_chunk){.flags = PROCESS_SCHEDULER, .cpus = 1}, 2);

    g_assert_cmpstr(advice_of(report_finding(share_a_cpu(&s), 0)), ==,
                    "Ask for more CPUs. OMP_NUM_THREADS=1 would gain at most 1.00 us.");
    scene_clear(&s);
}

/* The primary has made the worker after 1 ms, and that first runs at 50. */
static void test_wait_for_the_first_cpu(void)
{
    for (unsigned cpus = 1; cpus <= 2; cpus++) {
        struct scene s =
            scene_of((struct process_chunk){.flags = PROCESS_SCHEDULER, .cpus = cpus}, 1);
        const uint32_t site = scene_line(&s, 7);

        construct_thread(s.c, s.threads++, ROLE_WORKER, MS(50), NULL);
        BEGIN(s.c, 0, 0, KIND_FORK, site, 1);
        for (unsigned t = 0; t < 2; t++) {
            RECORD(s.c, t, MS(t ? 50 : 1), EDGE_BEGIN, KIND_PARALLEL, site, 1, t, 2);
            arrive(&s, t, 100, site, BARRIER_CLOSING);
        }
        join_team(&s, 100);
        ASSERT_CLASSES(scene_report(&s, 100), .work = 149, .runtime = cpus == 1 ? 2 : 51,
                       .preempted = cpus == 1 ? 49 : 0);
        scene_clear(&s);
    }
}

static void test_one_thread_on_several_cpus(void)
{
    struct scene alone = scene_of((struct process_chunk){.cpus = 4}, 1);
    struct scene fitting = scene_of((struct process_chunk){.cpus = 1}, 1);

    g_assert_true(has_note(scene_report(&alone, 100), "Only one thread ran, on 4 CPUs"));
    g_assert_false(has_note(scene_report(&fitting, 100), "Only one thread"));
    scene_clear(&alone);
    scene_clear(&fitting);
}

/* Each in turn has the one CPU, and spins on it until the other has begun or arrived. */
static void test_a_fork_on_a_shared_cpu(void)
{
    struct scene s = scene_new(2);
    const uint32_t site = scene_line(&s, 7);

    BEGIN(s.c, 0, 0, KIND_FORK, site, 1);
    read_stats(&s, 1, 40, 40, 0);
    RECORD(s.c, 1, MS(40), EDGE_BEGIN, KIND_PARALLEL, site, 1, 1, 2);
    arrive(&s, 1, 41, site, BARRIER_CLOSING);
    read_stats(&s, 0, 80, 40, 40);
    RECORD(s.c, 0, MS(80), EDGE_BEGIN, KIND_PARALLEL, site, 1, 0, 2);
    arrive(&s, 0, 81, site, BARRIER_CLOSING);
    join_team(&s, 81);
    ASSERT_CLASSES(scene_report(&s, 81), .work = 2, .preempted = 160);
    scene_clear(&s);
}

static void test_unmeasured(void)
{
    struct scene s = scene_of((struct process_chunk){0}, 2);
    const struct report *report = scene_report(&s, parallel_loop(&s, 0, scene_line(&s, 7), 10, 10));

    g_assert_false(report->measured[CLASS_PREEMPTED]);
    g_assert_false(report->measured[CLASS_TRACER]);
    g_assert_true(report->measured[CLASS_LOCK]);
    scene_clear(&s);
}

static void test_preemption_while_waiting_is_free(void)
{
    struct scene s = scene_new(2);
    uint32_t site = scene_line(&s, 7);

    fork_team(&s, 0, site);
    arrive(&s, 0, 300, site, BARRIER_EXPLICIT);
    arrive(&s, 1, 100, site, BARRIER_EXPLICIT);
    read_stats(&s, 1, 304, 150, 154);
    END(s.c, 0, MS(300), KIND_BARRIER);
    END(s.c, 1, MS(304), KIND_BARRIER);
    arrive(&s, 0, 310, site, BARRIER_CLOSING);
    arrive(&s, 1, 314, site, BARRIER_CLOSING);
    join_team(&s, 314);
    const struct report *report = scene_report(&s, 314);

    ASSERT_CLASSES(report, .work = 420, .imbalance = 200, .preempted = 8);
    g_assert_cmpint(report_thread(report, 1)->preempted_ns, ==, MS(150));
    scene_clear(&s);
}

static void test_worker_woken_late(void)
{
    struct scene s = scene_new(2);
    uint32_t site = scene_line(&s, 7);

    BEGIN(s.c, 0, MS(100), KIND_FORK, site, 1);
    RECORD(s.c, 0, MS(100), EDGE_BEGIN, KIND_PARALLEL, site, 1, 0, 2);
    read_stats(&s, 1, 120, 50, 10);
    RECORD(s.c, 1, MS(120), EDGE_BEGIN, KIND_PARALLEL, site, 1, 1, 2);
    arrive(&s, 0, 200, site, BARRIER_CLOSING);
    arrive(&s, 1, 220, site, BARRIER_CLOSING);
    join_team(&s, 220);

    ASSERT_CLASSES(scene_report(&s, 220), .work = 300, .serial = 100, .preempted = 40);
    scene_clear(&s);
}

/* Its late start must not count against the runtime time that the next sample draws on. */
static void test_short_preemption_after_a_late_start(void)
{
    struct scene s = scene_new(2);
    uint32_t site = scene_line(&s, 7);

    fork_team(&s, 0, site);
    arrive(&s, 0, 1, site, BARRIER_CLOSING);
    arrive(&s, 1, 1, site, BARRIER_CLOSING);
    join_team(&s, 2);
    BEGIN(s.c, 0, MS(2), KIND_FORK, site, 2);
    RECORD(s.c, 0, MS(2), EDGE_BEGIN, KIND_PARALLEL, site, 2, 0, 2);
    read_stats(&s, 1, 3, 1, 2);
    RECORD(s.c, 1, MS(3), EDGE_BEGIN, KIND_PARALLEL, site, 2, 1, 2);
    BEGIN(s.c, 1, MS(5), KIND_LOOP, site, 2);
    read_stats(&s, 1, 5, 1, 1);
    END(s.c, 1, MS(5), KIND_LOOP);
    arrive(&s, 0, 5, site, BARRIER_CLOSING);
    arrive(&s, 1, 5, site, BARRIER_CLOSING);
    join_team(&s, 5);

    ASSERT_CLASSES(scene_report(&s, 5), .work = 6, .runtime = 2, .preempted = 2);
    scene_clear(&s);
}

static void test_late_join(void)
{
    struct scene s = scene_new(3);
    uint32_t site = scene_line(&s, 7);

    fork_team(&s, 0, site);
    for (unsigned i = 0; i < 3; i++)
        arrive(&s, i, 10, site, BARRIER_CLOSING);
    read_stats(&s, 0, 15, 4, 11);
    join_team(&s, 15);

    ASSERT_CLASSES(scene_report(&s, 15), .work = 30, .preempted = 12, .runtime = 3);
    scene_clear(&s);
}

static void test_short_preemptions_fall_earlier(void)
{
    struct scene s = scene_new(1);
    uint32_t mark = construct_name(s.c, 0, "step", NULL);

    INSTANT(s.c, 0, US(1900), KIND_MARK, mark);
    read_stats(&s, 0, 2, 0.6, 1.4);
    INSTANT(s.c, 0, MS(2), KIND_MARK, mark);

    ASSERT_CLASSES(scene_report(&s, 2), .work = 1.4, .preempted = 0.6);
    scene_clear(&s);
}

/* The sample falls in the third task, which has only just begun. */
static void test_short_preemptions_come_out_of_each_site(void)
{
    struct scene s = scene_new(1);
    uint32_t sites[] = {scene_line(&s, 10), scene_line(&s, 20), scene_line(&s, 30)};

    run_task(&s, 0, 0, 1.5, sites[0], 1);
    run_task(&s, 0, 1.5, 2, sites[1], 2);
    BEGIN(s.c, 0, MS(2), KIND_TASK, sites[2], 3);
    read_stats(&s, 0, 2, 0.8, 1.2);
    END_TASK(s.c, 0, MS(2), TASK_COMPLETE);
    const struct report *report = scene_report(&s, 2);

    ASSERT_CLASSES(report, .work = 1.2, .preempted = 0.8);
    g_assert_cmpint(site_at_line(report, 10)->time_ns[CLASS_WORK], ==, US(900));
    g_assert_cmpint(site_at_line(report, 10)->time_ns[CLASS_PREEMPTED], ==, US(600));
    g_assert_cmpint(site_at_line(report, 20)->time_ns[CLASS_WORK], ==, US(300));
    g_assert_cmpint(site_member_work_ns(site_at_line(report, 20), 0), ==, US(300));
    scene_clear(&s);
}

static void test_kernel_counts(void)
{
    struct scene s = scene_new(1);

    for (int i = 0; i <= 30; i++)
        INSTANT(s.c, 0, MS(i), KIND_CPU, 0, i % 2);
    RECORD(s.c, 0, MS(100), EDGE_INSTANT, KIND_USAGE, 0, 40000, 50000, 3);
    const struct report *report = scene_report(&s, 100);
    const struct thread_profile *thread = report_thread(report, 0);

    g_assert_cmpuint(thread->migrations, ==, 30);
    g_assert_cmpuint(thread->preemptions, ==, 3);
    g_assert_true(has_note(report, "Threads moved between CPUs 30 times."));
    g_assert_cmpuint(thread->page_faults, ==, 50000);
    g_assert_cmpint(thread->system_ns, ==, MS(40));
    g_assert_cmpuint(report_thread(scene_range(&s, 20, 100), 0)->migrations, ==, 10);
    scene_clear(&s);
}

static void test_tracer(void)
{
    struct scene s = scene_of((struct process_chunk){.record_cost_ps = 20500}, 2);
    uint32_t site = scene_line(&s, 7);

    fork_team(&s, 0, site);
    BEGIN(s.c, 1, MS(50), KIND_FLUSH, 0);
    END(s.c, 1, MS(60), KIND_FLUSH);
    arrive(&s, 0, 100, site, BARRIER_CLOSING);
    arrive(&s, 1, 110, site, BARRIER_CLOSING);
    join_team(&s, 110);

    /* Five records are followed by work that can pay for them. The flush delays both threads. */
    ASSERT_CLASSES(scene_report(&s, 110), .work = 200 - 0.000102, .tracer = 20 + 0.000082,
                   .imbalance = 0.00002);
    scene_clear(&s);
}

void add_scheduler_tests(void)
{
    g_test_add_func("/preempted/worst-at-its-site", test_the_worst_preemption_is_at_the_site_named);
    g_test_add_func("/preempted/not-imbalance", test_preemption_is_not_imbalance);
    g_test_add_func("/preempted/range", test_a_range_that_ends_before_the_reading);
    g_test_add_func("/preempted/more-threads-than-cpus", test_more_threads_than_cpus);
    g_test_add_func("/preempted/first-cpu", test_wait_for_the_first_cpu);
    g_test_add_func("/preempted/unmeasured", test_unmeasured);
    g_test_add_func("/preempted/fork", test_a_fork_on_a_shared_cpu);
    g_test_add_func("/preempted/while-waiting", test_preemption_while_waiting_is_free);
    g_test_add_func("/preempted/woken-late", test_worker_woken_late);
    g_test_add_func("/preempted/short-after-late-start", test_short_preemption_after_a_late_start);
    g_test_add_func("/preempted/late-join", test_late_join);
    g_test_add_func("/preempted/short", test_short_preemptions_fall_earlier);
    g_test_add_func("/preempted/short-by-site", test_short_preemptions_come_out_of_each_site);
    g_test_add_func("/scheduler/one-thread", test_one_thread_on_several_cpus);
    g_test_add_func("/scheduler/counts", test_kernel_counts);
    g_test_add_func("/tracer/records-and-flushes", test_tracer);
}
