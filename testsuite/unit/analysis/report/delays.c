/* Sleep and kernel time in the program's code, and the waits that they and preemption cause. */
#include "stacks.h"

/* The thread arrives at the end of its region, having been on a CPU for so long. */
static void finish(struct scene *s, unsigned thread, double at, uint32_t site, double running,
                   struct usage usage)
{
    read_stats(s, thread, at, 0, running);
    read_usage(s, thread, at, usage);
    arrive(s, thread, at, site, BARRIER_CLOSING);
}

static const struct report *join_and_report(struct scene *s, double at)
{
    join_team(s, at);
    return scene_report(s, at);
}

/* The thread that waits has the more work of the two. */
static void test_wait_for_a_sleeper(void)
{
    struct scene s = scene_new(2);
    uint32_t site = scene_line(&s, 7);

    fork_team(&s, 0, site);
    finish(&s, 0, 100, site, 100, (struct usage){0});
    finish(&s, 1, 210, site, 10, (struct usage){.sleeps = 1});
    const struct report *report = join_and_report(&s, 211);

    ASSERT_CLASSES(report, .work = 110, .blocked = 310, .runtime = 2);
    g_assert_cmpint(report->critical_path_ns, ==, MS(210));
    g_assert_cmpuint(report->findings->len, ==, 1);
    g_assert_cmpuint(assert_finding(report, 0, CAUSE_BLOCKED, 7, 310, 155)->worst.lane->number, ==,
                     1);
    scene_clear(&s);
}

/* As under gcc, where a static loop's work is the region's, and only its barrier has its line. */
static void test_wait_goes_to_the_site_of_the_delay(void)
{
    struct scene s = scene_new(2);
    uint32_t region = scene_line(&s, 7);
    uint32_t barrier = scene_line(&s, 9);

    fork_team(&s, 0, region);
    arrive(&s, 0, 100, barrier, BARRIER_UNSPECIFIED);
    read_stats(&s, 1, 400, 0, 200);
    read_usage(&s, 1, 400, (struct usage){100, .page_faults = 50000});
    arrive(&s, 1, 400, barrier, BARRIER_UNSPECIFIED);
    release_team(&s, 401);
    for (unsigned i = 0; i < 2; i++)
        arrive(&s, i, 402, region, BARRIER_CLOSING);
    const struct report *report = join_and_report(&s, 402);

    g_assert_cmpuint(report->findings->len, ==, 2);
    assert_finding(report, 0, CAUSE_BLOCKED, 7, 400, 200);
    assert_finding(report, 1, CAUSE_KERNEL, 7, 200, 100);
    scene_clear(&s);
}

static void test_sleep_needs_the_run_delay(void)
{
    struct scene s = scene_of((struct process_chunk){0}, 1);

    read_stats(&s, 0, 100, 0, 10);
    ASSERT_CLASSES(scene_report(&s, 101), .work = 101);
    g_assert_false(s.report->measured[CLASS_BLOCKED]);
    scene_clear(&s);
}

static void test_sleep_at_a_barrier_is_not_blocked(void)
{
    struct scene s = scene_new(2);
    uint32_t site = scene_line(&s, 7);

    fork_team(&s, 0, site);
    arrive(&s, 0, 1, site, BARRIER_EXPLICIT);
    arrive(&s, 1, 500, site, BARRIER_EXPLICIT);
    read_stats(&s, 0, 505, 0, 1);
    release_team(&s, 505);
    finish(&s, 0, 515, site, 10, (struct usage){.sleeps = 1});
    arrive(&s, 1, 515, site, BARRIER_CLOSING);

    ASSERT_CLASSES(join_and_report(&s, 515), .work = 521, .imbalance = 499, .runtime = 10);
    scene_clear(&s);
}

/* As in the traces of release 1.0. */
static void test_time_before_the_first_reading_is_work(void)
{
    struct scene s = scene_new(1);

    INSTANT(s.c, 0, MS(100), KIND_CPU, 0, 1);
    read_stats(&s, 0, 150, 0, 30);
    ASSERT_CLASSES(scene_report(&s, 151), .work = 131, .blocked = 20);
    ASSERT_CLASSES(scene_range(&s, 110, 151), .work = 31, .blocked = 10);
    scene_clear(&s);
}

static void test_short_sleeps_come_out_of_each_site(void)
{
    struct scene s = scene_new(1);

    run_task(&s, 0, 0, 1.5, scene_line(&s, 10), 1);
    run_task(&s, 0, 1.5, 2, scene_line(&s, 20), 2);
    read_stats(&s, 0, 2, 0.4, 0.8);
    const struct report *report = scene_report(&s, 3);

    ASSERT_CLASSES(report, .work = 1.8, .preempted = 0.4, .blocked = 0.8);
    g_assert_cmpint(site_at_line(report, 10)->time_ns[CLASS_BLOCKED], ==, US(600));
    scene_clear(&s);
}

static void test_stopped_in_a_join(void)
{
    struct scene s = scene_new(2);
    uint32_t site = scene_line(&s, 7);

    fork_team(&s, 0, site);
    for (unsigned i = 0; i < 2; i++)
        finish(&s, i, 10, site, 10, (struct usage){0});
    read_stats(&s, 0, 3011, 0, 1);

    ASSERT_CLASSES(join_and_report(&s, 3011), .work = 20, .blocked = 6000, .runtime = 2);
    scene_clear(&s);
}

static void test_stopped_in_a_fork(void)
{
    struct scene s = scene_new(2);
    uint32_t site = scene_line(&s, 7);

    BEGIN(s.c, 0, 0, KIND_FORK, site, 1);
    for (unsigned i = 0; i < 2; i++) {
        read_stats(&s, i, 3000, 0, 0);
        RECORD(s.c, i, MS(3000), EDGE_BEGIN, KIND_PARALLEL, site, 1, i, 2);
        arrive(&s, i, 3010, site, BARRIER_CLOSING);
    }
    ASSERT_CLASSES(join_and_report(&s, 3010), .work = 20, .blocked = 6000);
    scene_clear(&s);
}

static void test_sleep_in_serial_code_is_not_for_parallelising(void)
{
    struct scene s = scene_new(2);

    read_stats(&s, 0, 400, 0, 100);
    const struct report *report =
        scene_report(&s, parallel_loop(&s, 400, scene_line(&s, 7), 10, 10));

    ASSERT_CLASSES(report, .work = 120, .blocked = 300, .serial = 400);
    g_assert_cmpstr(where_of(assert_finding(report, 0, CAUSE_BLOCKED, 7, 600, 300)), ==,
                    "before solve.c:7");
    assert_finding(report, 1, CAUSE_SERIAL, 7, 100, 50);
    scene_clear(&s);
}

static void test_sleep_beside_another_threads_team_gains_nothing(void)
{
    struct scene s = scene_new(1);
    uint32_t site = scene_line(&s, 7);

    construct_thread(s.c, 1, ROLE_INITIAL, 0, NULL);
    fork_team(&s, 0, site);
    arrive(&s, 0, 100, site, BARRIER_CLOSING);
    join_team(&s, 100);
    read_stats(&s, 1, 100, 0, 0);

    ASSERT_CLASSES(scene_report(&s, 101), .work = 102, .blocked = 100);
    g_assert_cmpuint(s.report->findings->len, ==, 0);
    scene_clear(&s);
}

static void test_wait_for_the_kernel(void)
{
    struct scene s = scene_new(2);
    uint32_t site = scene_line(&s, 7);

    fork_team(&s, 0, site);
    finish(&s, 0, 100, site, 100, (struct usage){0});
    finish(&s, 1, 180, site, 180, (struct usage){.system = 80});
    const struct report *report = join_and_report(&s, 181);

    ASSERT_CLASSES(report, .work = 200, .kernel = 160, .runtime = 2);
    g_assert_cmpint(assert_finding(report, 0, CAUSE_KERNEL, 7, 160, 80)->remedy, ==,
                    REMEDY_FEWER_CALLS);
    scene_clear(&s);
}

/* Thread 0 works for 10 ms, and yields at a barrier for 90. */
static int64_t kernel_beside_a_wait(struct usage usage)
{
    struct scene s = scene_new(2);
    uint32_t site = scene_line(&s, 7);

    fork_team(&s, 0, site);
    arrive(&s, 0, 10, site, BARRIER_CLOSING);
    arrive(&s, 1, 100, site, BARRIER_CLOSING);
    read_stats(&s, 0, 100, 0, 100);
    read_usage(&s, 0, 100, usage);
    const int64_t kernel_ns = join_and_report(&s, 100.001)->time_ns[CLASS_KERNEL];

    scene_clear(&s);
    return kernel_ns;
}

static void test_system_time_of_waits_is_left_out(void)
{
    g_assert_cmpint(kernel_beside_a_wait((struct usage){.system = 85}), ==, 0);
    g_assert_cmpint(kernel_beside_a_wait((struct usage){.system = 94}), ==, MS(4));
    g_assert_cmpint(kernel_beside_a_wait((struct usage){85, .page_faults = 3000}), ==, MS(3));
}

/* The ticks come late, in the second task, but the faults were in the first. */
static void test_system_time_follows_the_faults(void)
{
    struct scene s = scene_new(1);
    const struct usage usage[] = {{.page_faults = 4000}, {.system = 8}};

    for (int i = 0; i < 2; i++) {
        BEGIN(s.c, 0, MS(10 * i), KIND_TASK, scene_line(&s, 10 + i), 1 + i);
        read_stats(&s, 0, 10 + 10 * i, 0, 10);
        read_usage(&s, 0, 10 + 10 * i, usage[i]);
        END_TASK(s.c, 0, MS(10 + 10 * i), TASK_COMPLETE);
    }
    ASSERT_CLASSES(scene_report(&s, 21), .work = 13, .kernel = 8);
    g_assert_cmpint(site_at_line(s.report, 10)->time_ns[CLASS_KERNEL], ==, MS(8));
    scene_clear(&s);
}

/* The first site has the longest stay in the kernel, and the second the most faults. */
static void test_the_worst_faults_are_at_the_site_named(void)
{
    struct scene s = scene_new(1);
    const uint32_t sites[] = {scene_line(&s, 10), scene_line(&s, 20)};

    for (int i = 0; i < 4; i++) {
        BEGIN(s.c, 0, MS(100 * i), KIND_TASK, sites[i > 0], 1 + i);
        read_stats(&s, 0, 100 + 100 * i, 0, 100);
        read_usage(&s, 0, 100 + 100 * i, (struct usage){i > 0 ? 40 : 80, i > 0 ? 20000 : 40000});
        END_TASK(s.c, 0, MS(100 + 100 * i), TASK_COMPLETE);
    }
    const struct finding *finding = report_finding(scene_report(&s, 401), 0);

    g_assert_true(finding->cause == CAUSE_KERNEL && finding->site->line == 20);
    g_assert_cmpint(finding->worst.start_ns, >=, MS(100));
    scene_clear(&s);
}

static void test_range_takes_its_part_of_a_usage(void)
{
    struct scene s = scene_new(1);

    read_stats(&s, 0, 400, 0, 400);
    read_usage(&s, 0, 400, (struct usage){.system = 200});
    ASSERT_CLASSES(scene_report(&s, 401), .work = 201, .kernel = 200);
    ASSERT_CLASSES(scene_range(&s, 300, 401), .work = 51, .kernel = 50);
    scene_clear(&s);
}

/* Thread 0 holds it for 100 ms, 75 of them off its CPU, and reports the release `late`. */
static void check_preempted_holder(double late)
{
    struct scene s = scene_new(2);
    uint32_t region = scene_line(&s, 7);
    uint32_t site = scene_line(&s, 9);

    fork_team(&s, 0, region);
    for (unsigned i = 0; i < 2; i++)
        BEGIN(s.c, i, 0, KIND_CRITICAL, site, 0x1000);
    ACQUIRED(s.c, 0, 0, KIND_CRITICAL);
    read_stats(&s, 0, 100 + late, 75, 25 + late);
    END(s.c, 0, AT(100 + late), KIND_CRITICAL);
    ACQUIRED(s.c, 1, MS(100), KIND_CRITICAL);
    END(s.c, 1, MS(101), KIND_CRITICAL);
    for (unsigned i = 0; i < 2; i++)
        arrive(&s, i, 101, region, BARRIER_CLOSING);

    ASSERT_CLASSES(join_and_report(&s, 101), .work = 27, .lock = 25, .preempted = 150);
    assert_finding(s.report, 0, CAUSE_PREEMPTED, 9, 150, 75);
    assert_finding(s.report, 1, CAUSE_LOCK, 9, 25, 12.5);
    scene_clear(&s);
}

static void test_preempted_holder(void)
{
    check_preempted_holder(0);
    check_preempted_holder(0.001);
}

/* No event, and so no reading, ever follows. */
static void test_sleep_until_killed(void)
{
    struct stacks stacks = stacks_new();
    struct stacks *s = &stacks;

    fork_team(&s->scene, 0, scene_line(&s->scene, 7));
    for (int at = 100; at <= 1000; at += 100) {
        RUNNING(s, 0, at, 100, own(s, 0, 8, NULL));
        add_sample(s, 1, at, 100, own(s, 0, 9, "read"), at > 200 ? SAMPLE_ASLEEP : 0);
    }
    s->scene.c->status.flags = STATUS_ABRUPT;
    ASSERT_CLASSES(report_of(s, 1000, 1), .work = 1200, .blocked = 800);
    ASSERT_CLASSES(scene_range(&s->scene, 100, 450), .work = 450, .blocked = 250);
    scene_clear(&s->scene);
}

void add_delay_tests(void)
{
    g_test_add_func("/blocked/wait-for-a-sleeper", test_wait_for_a_sleeper);
    g_test_add_func("/blocked/site-of-the-delay", test_wait_goes_to_the_site_of_the_delay);
    g_test_add_func("/blocked/unmeasured", test_sleep_needs_the_run_delay);
    g_test_add_func("/blocked/not-at-a-barrier", test_sleep_at_a_barrier_is_not_blocked);
    g_test_add_func("/blocked/before-readings", test_time_before_the_first_reading_is_work);
    g_test_add_func("/blocked/short-by-site", test_short_sleeps_come_out_of_each_site);
    g_test_add_func("/blocked/stopped-in-a-join", test_stopped_in_a_join);
    g_test_add_func("/blocked/stopped-in-a-fork", test_stopped_in_a_fork);
    g_test_add_func("/blocked/serial-code", test_sleep_in_serial_code_is_not_for_parallelising);
    g_test_add_func("/blocked/beside-a-team", test_sleep_beside_another_threads_team_gains_nothing);
    g_test_add_func("/blocked/until-killed", test_sleep_until_killed);
    g_test_add_func("/kernel/barrier-wait", test_wait_for_the_kernel);
    g_test_add_func("/kernel/not-of-waits", test_system_time_of_waits_is_left_out);
    g_test_add_func("/kernel/follows-the-faults", test_system_time_follows_the_faults);
    g_test_add_func("/kernel/worst", test_the_worst_faults_are_at_the_site_named);
    g_test_add_func("/kernel/range", test_range_takes_its_part_of_a_usage);
    g_test_add_func("/preempted/holder", test_preempted_holder);
}
