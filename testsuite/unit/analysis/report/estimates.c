/* A thinned or truncated run is reported on as the whole one is. */
#include <sched.h>

#include "analysis/losses/ceiling.h"
#include "pairs.h"
#include "trace/dropped.h"

static double close_region(struct scene *scene, double at, uint32_t site)
{
    arrive(scene, 0, at, site, BARRIER_CLOSING);
    arrive(scene, 1, at, site, BARRIER_CLOSING);
    join_team(scene, at);
    return at;
}

/* Each thread asks again as soon as it has let go. */
static double contend(struct scene *scene, double at, unsigned line, int count, double hold)
{
    const uint32_t region = scene_line(scene, line);
    const uint32_t critical = scene_line(scene, line + 1);

    fork_team(scene, at, region);
    for (int i = 0; i < count; i++) {
        BEGIN(scene->c, i % 2, AT(at + MAX(i - 1, 0) * hold), KIND_CRITICAL, critical, 7);
        ACQUIRED(scene->c, i % 2, AT(at + i * hold), KIND_CRITICAL);
        END(scene->c, i % 2, AT(at + (i + 1) * hold), KIND_CRITICAL);
    }
    return close_region(scene, at + count * hold, region);
}

/* All are created first, and then run with a pause between them: by both, or chained by one. */
static double run_backlog(struct scene *scene, double at, unsigned line, int count, bool is_chain)
{
    const double each = 0.02;
    const double pause = 0.004;
    const uint32_t region = scene_line(scene, line);
    const uint32_t task = scene_line(scene, line + 1);
    const uint64_t first_id = (uint64_t)line << 20;

    fork_team(scene, at, region);
    for (int i = 0; i < count; i++) {
        RECORD(scene->c, 0, AT(at += 1e-5), EDGE_INSTANT, KIND_TASK_CREATE, task, first_id + i,
               is_chain ? TASK_DEPENDENT : 0);
        if (is_chain)
            INSTANT(scene->c, 0, AT(at), KIND_DEPENDENCE, 0, 64, DEPENDENCE_INOUT);
    }
    arrive(scene, 0, at, region, BARRIER_CLOSING);
    arrive(scene, 1, at, region, BARRIER_CLOSING);
    for (int i = 0; i < count; i++) {
        run_task(scene, is_chain ? 0 : i % 2, at + pause, at + pause + each, task, first_id + i);
        at += is_chain || i % 2 ? pause + each : 0;
    }
    join_team(scene, at);
    return at;
}

static void test_several_phases(void)
{
    struct scene scene = long_scene();
    double at = loops(&scene, 30, 10, 8000, 0.01, 0.04, 0.02);

    at = contend(&scene, at, 20, 30000, 0.015);
    at = run_backlog(&scene, at, 30, 20000, false);
    at = run_backlog(&scene, at, 40, 10000, true);
    at = loops(&scene, at, 50, 10, 2, 12, 0);
    struct pair pair = pair_of(&scene, at);

    assert_agreement(&pair, 6);
    for (size_t i = 0; i < pair.whole->sites->len; i++) {
        const struct site_profile *site = report_site(pair.whole, i);

        g_assert_cmpuint(site_at_line(pair.estimate, site->site->line)->count, ==, site->count);
    }
    for (unsigned i = 0; i < pair.whole->findings->len; i++)
        if (report_finding(pair.whole, i)->site->line == 10 &&
            report_finding(pair.whole, i)->cause == CAUSE_IMBALANCE)
            g_assert_cmpstr(evidence_of(report_finding(pair.estimate, i)), ==,
                            evidence_of(report_finding(pair.whole, i)));
    for (int i = 0; i < 3; i++) {
        const double ranges[][2] = {{100, 450}, {300, 900}, {900, at}};

        report_on(&pair, ranges[i][0], ranges[i][1]);
        assert_agreement(&pair, pair.whole->findings->len);
    }
    pair_clear(&pair);
}

static void test_a_range_inside_a_dropped_stretch(void)
{
    struct scene scene = long_scene();
    struct pair pair = pair_of(&scene, loops(&scene, 0, 10, 10000, 0.005, 0.015, 0));
    const struct interval gap = process_dropped(pair.thinned, pair.thinned->dropped->len / 2);

    report_on(&pair, (double)gap.start_ns / 1e6, (double)gap.end_ns / 1e6);
    g_assert_cmpint(pair.estimate->timeline_ns, ==, 0);
    g_assert_cmpfloat_with_epsilon(report_share(pair.estimate, CLASS_IMBALANCE), 1.0 / 3, 0.02);
    pair_clear(&pair);
}

static void test_what_is_sparse_is_kept(void)
{
    struct scene scene = long_scene();
    const double sparse = loops(&scene, 0, 10, 10000, 0.02, 0.02, 0);
    const double dense = loops(&scene, sparse, 20, 30, 5, 5, 0);
    const double late = loops(&scene, dense, 10, 10000, 0.02, 0.02, 0);
    const double end =
        loops(&scene, loops(&scene, late, 10, 1, 0.02, 40.02, 0), 10, 1000, 0.02, 0.02, 0);
    struct pair pair = pair_of(&scene, end);

    g_assert_cmpint(process_dropped_ns(pair.thinned, (struct interval){0, AT(0.1)}), ==, 0);
    g_assert_cmpint(process_dropped_ns(pair.thinned, (struct interval){AT(sparse), AT(dense)}), ==,
                    0);
    g_assert_cmpint(process_dropped_ns(pair.thinned, (struct interval){AT(end - 0.02), AT(end)}),
                    ==, 0);
    assert_agreement(&pair, 1);
    g_assert_cmpint(report_finding(pair.estimate, 0)->worst.start_ns, ==, AT(late));
    g_assert_cmpint(instance_ns(report_finding(pair.estimate, 0)->worst), ==, AT(40.02));
    pair_clear(&pair);
}

/* Of a period that is exactly the spacing, evenly spaced stretches would see one half alone. */
static void test_a_period_does_not_fool_it(void)
{
    const double period = (1 << 22) / 1e6;
    struct scene scene = long_scene();
    int64_t in_first_half_ns = 0;
    double at = 0;

    for (int i = 0; i < 200; i++)
        at = loops(&scene, loops(&scene, at, 10, 64, period / 128, 0.01, 0), 20, 64, 0.02,
                   period / 128, 0);
    struct pair pair = pair_of(&scene, at);

    for (int i = 0; i < 200; i++)
        in_first_half_ns +=
            AT(period / 2) -
            process_dropped_ns(pair.thinned,
                               (struct interval){AT(i * period), AT((i + 0.5) * period)});
    g_assert_cmpfloat_with_epsilon((double)in_first_half_ns / (double)pair.estimate->timeline_ns,
                                   0.5, 0.1);
    assert_agreement(&pair, 2);
    pair_clear(&pair);
}

static void test_coarse_totals_are_exact(void)
{
    struct scene scene = long_scene();
    struct pair pair = pair_of(&scene, contend(&scene, 0, 20, 20000, 0.01));

    for (unsigned lane = 0; lane < 2; lane++) {
        g_autofree struct coarse_totals *all = lane_coarse_totals(process_lane(pair.thinned, lane));
        double wait_ns = 0;

        for (size_t i = 0; i <= 2 * pair.thinned->dropped->len; i++)
            wait_ns += coarse_time_ns(&all[i], ACTIVITY_MUTEX);
        g_assert_cmpfloat(wait_ns, ==, AT(0.01) * (9999 + lane));
        for (size_t i = 0; i < pair.thinned->dropped->len; i++)
            g_assert_cmpfloat(coarse_time_ns(&all[2 * i + 1], ACTIVITY_MUTEX) +
                                  coarse_time_ns(&all[2 * i + 1], ACTIVITY_WORK),
                              ==, interval_ns(process_dropped(pair.thinned, i)));
    }
    pair_clear(&pair);
}

/* Readings come every 2 ms, so most stretches hold none. One in ten follows a preemption. */
static void test_the_kernels_readings(void)
{
    struct scene scene = long_scene();
    const uint32_t site = scene_line(&scene, 10);
    double at = 0;

    for (int reading = 0; reading < 600; reading++) {
        const double off = reading % 10 == 9 ? 3 : 0;

        for (int i = 0; i < 99; i++)
            at = parallel_loop(&scene, at, site, 0.02, 0.02);
        fork_team(&scene, at, site);
        arrive(&scene, 1, at + 0.02, site, BARRIER_CLOSING);
        at += 0.02 + off;
        read_stats(&scene, 0, at, off, 2);
        read_stats(&scene, 1, at, 0, 2 + off);
        for (unsigned thread = 0; thread < 2; thread++)
            read_usage(&scene, thread, at, (struct usage){0.4, 400});
        arrive(&scene, 0, at, site, BARRIER_CLOSING);
        join_team(&scene, at += 1e-5);
    }
    struct pair pair = pair_of(&scene, at);

    assert_agreement(&pair, 2);
    g_assert_cmpint(report_thread(pair.estimate, 0)->preempted_ns, ==, AT(180));
    pair_clear(&pair);
}

/* Steps of 4 ms take turns, and only one kind faults. Most stretches see just one kind. */
static void test_page_faults_stay_at_their_site(void)
{
    struct scene scene = long_scene();
    const uint32_t sites[] = {scene_line(&scene, 10), scene_line(&scene, 20)};
    double at = 0;

    for (int step = 0; step < 400; step++) {
        const bool faults = step % 2 == 0;

        for (int i = 0; i < 200; i++) {
            at = parallel_loop(&scene, at, sites[!faults], 0.02, 0.02);
            for (unsigned thread = 0; i % (faults ? 10 : 200) == (faults ? 9 : 199) && thread < 2;
                 thread++) {
                read_stats(&scene, thread, at, 0, faults ? 0.2 : 4);
                read_usage(&scene, thread, at,
                           faults ? (struct usage){0.1, 50} : (struct usage){0});
            }
        }
    }
    struct pair pair = pair_of(&scene, at);

    g_assert_cmpfloat_with_epsilon((double)site_at_line(pair.estimate, 10)->time_ns[CLASS_KERNEL],
                                   AT(800), AT(40));
    assert_agreement(&pair, 1);
    pair_clear(&pair);
}

/* Two sites take turns and have as many pauses, of which the stretches meet only a few. */
static void test_the_recorders_pauses_are_shared_out(void)
{
    struct scene scene = {
        construct_in_blocks(&(struct process_chunk){.record_cost_ps = 100000}, 1024), 2};
    const uint32_t sites[] = {scene_line(&scene, 10), scene_line(&scene, 20)};
    double at = 0;

    construct_thread(scene.c, 0, ROLE_INITIAL, 0, NULL);
    for (int i = 0; i < 80000; i++) {
        fork_team(&scene, at, sites[i % 2]);
        at += 0.01;
        for (unsigned thread = 0; i % 2001 == 1000 && thread < 2; thread++) {
            BEGIN(scene.c, thread, AT(at), KIND_FLUSH, 0);
            END(scene.c, thread, AT(at + 0.5), KIND_FLUSH);
        }
        at = close_region(&scene, at + (i % 2001 == 1000 ? 0.5 : 0), sites[i % 2]);
    }
    struct pair pair = pair_of(&scene, at);

    for (unsigned line = 10; line <= 20; line += 10)
        g_assert_cmpfloat_with_epsilon(
            (double)site_at_line(pair.estimate, line)->time_ns[CLASS_TRACER],
            (double)site_at_line(pair.whole, line)->time_ns[CLASS_TRACER], AT(3));
    pair_clear(&pair);
}

/* No stretch has the start of the chain, and its length is unknown. Yet it cannot be run faster. */
static void test_a_chain_across_stretches(void)
{
    struct scene scene = long_scene();
    struct pair pair = pair_of(&scene, run_backlog(&scene, 0, 40, 20000, true));

    g_assert_cmpint(pair.whole->critical_path_ns, >=, AT(400));
    g_assert_cmpint(pair.estimate->critical_path_ns, ==, NOT_MEASURED);
    g_assert_cmpstr(evidence_of(report_finding(pair.estimate, 0)), ==,
                    "No other task is ready while these run.");
    g_assert_cmpfloat_with_epsilon(ceiling_speedup(pair.estimate, 256),
                                   ceiling_speedup(pair.whole, 256), 0.05);
    pair_clear(&pair);
}

static const struct report *report_of_first(struct scene *scene, double window_end, double end)
{
    scene->c->status = (struct status_chunk){STATUS_RECORD_LIMIT, .window_end = AT(window_end)};
    return scene_report(scene, end);
}

static void test_totals_reach_a_late_phase(void)
{
    struct scene scene = long_scene();
    const double late = loops(&scene, 0, 10, 10000, 0.02, 0.02, 0);
    const struct report *report =
        report_of_first(&scene, 32, loops(&scene, late, 20, 20, 2, 22, 0) + 100);

    g_assert_cmpint(report->covered_ns, ==, AT(740));
    g_assert_cmpint(report->timeline_ns, ==, AT(32));
    g_assert_cmpfloat_with_epsilon((double)report->time_ns[CLASS_SERIAL], 100e6, 1e3);
    g_assert_cmpuint(site_at_line(report, 10)->count, ==, 10000);
    g_assert_cmpstr(evidence_of(assert_finding(report, 0, CAUSE_IMBALANCE, 20, 400, 200)), ==,
                    "Thread 1 does 1.8x the mean work, and the most in 20 of 20 runs.");
    scene_clear(&scene);
}

static void test_totals_do_not_reach_a_late_lock(void)
{
    struct scene scene = long_scene();
    const double late = loops(&scene, 0, 10, 2000, 0.02, 0.02, 0);
    const struct report *report = report_of_first(&scene, 32, contend(&scene, late, 20, 100, 1));

    g_assert_cmpint(report->covered_ns, ==, AT(32));
    g_assert_cmpint(report->timeline_ns, ==, AT(32));
    scene_clear(&scene);
}

static void test_one_core_gives_the_same(void)
{
    struct scene scene = long_scene();
    struct pair pair = pair_of(
        &scene, contend(&scene, loops(&scene, 0, 10, 4000, 0.03, 0.01, 0.01), 20, 2000, 0.02));
    cpu_set_t all;
    cpu_set_t one = {0};

    CPU_SET(sched_getcpu(), &one);
    g_assert_no_errno(sched_getaffinity(0, sizeof all, &all));
    g_assert_no_errno(sched_setaffinity(0, sizeof one, &one));
    struct report *alone = report_new(trace_newest_run(pair.traces[1]), NULL, NULL);
    g_assert_no_errno(sched_setaffinity(0, sizeof all, &all));

    g_assert_cmpmem(alone->time_ns, sizeof alone->time_ns, pair.estimate->time_ns,
                    sizeof alone->time_ns);
    g_assert_cmpuint(alone->findings->len, >, 0);
    g_assert_cmpuint(alone->findings->len, ==, pair.estimate->findings->len);
    for (unsigned i = 0; i < alone->findings->len; i++) {
        const struct finding *expected = report_finding(pair.estimate, i);

        g_assert_cmpint(report_finding(alone, i)->gain_ns, ==, expected->gain_ns);
        g_assert_cmpint(report_finding(alone, i)->worst.start_ns, ==, expected->worst.start_ns);
    }
    report_free(alone);
    pair_clear(&pair);
}

void add_estimate_tests(void)
{
    g_test_add_func("/estimates/several-phases", test_several_phases);
    g_test_add_func("/estimates/one-core-gives-the-same", test_one_core_gives_the_same);
    g_test_add_func("/estimates/a-range-inside-a-dropped-stretch",
                    test_a_range_inside_a_dropped_stretch);
    g_test_add_func("/estimates/what-is-sparse-is-kept", test_what_is_sparse_is_kept);
    g_test_add_func("/estimates/a-period-does-not-fool-it", test_a_period_does_not_fool_it);
    g_test_add_func("/estimates/coarse-totals-are-exact", test_coarse_totals_are_exact);
    g_test_add_func("/estimates/the-kernels-readings", test_the_kernels_readings);
    g_test_add_func("/estimates/page-faults-stay-at-their-site",
                    test_page_faults_stay_at_their_site);
    g_test_add_func("/estimates/the-recorders-pauses-are-shared-out",
                    test_the_recorders_pauses_are_shared_out);
    g_test_add_func("/estimates/a-chain-across-stretches", test_a_chain_across_stretches);
    g_test_add_func("/estimates/totals-reach-a-late-phase", test_totals_reach_a_late_phase);
    g_test_add_func("/estimates/totals-do-not-reach-a-late-lock",
                    test_totals_do_not_reach_a_late_lock);
}
