/* The most that more threads can give. */
#include "analysis/losses/ceiling.h"

#include "scenes.h"

#define ANY_NUMBER ((double)INFINITY)

static void assert_speedup(const struct report *report, double threads, double expected)
{
    g_assert_cmpfloat_with_epsilon(ceiling_speedup(report, threads), expected, 1e-9);
}

/* `line` is 0 for none. */
static void assert_limit(const struct report *report, enum limit expected, unsigned line)
{
    const struct ceiling_limit limit = ceiling_limit(report);

    g_assert_cmpint(limit.limit, ==, expected);
    g_assert_cmpuint(limit.site ? limit.site->site->line : 0, ==, line);
}

static void end_region(struct scene *scene, double at)
{
    for (unsigned t = 0; t < scene->threads; t++)
        arrive(scene, t, at, 0, BARRIER_CLOSING);
    join_team(scene, at);
}

/* The threads share the work evenly. Returns when it ends. */
static double even_loop(struct scene *scene, double at, uint32_t site, double work,
                        uint64_t iterations)
{
    const double end = at + work / scene->threads;

    fork_team(scene, at, site);
    for (unsigned t = 0; t < scene->threads; t++) {
        BEGIN(scene->c, t, AT(at), KIND_LOOP, site, iterations, SCHEDULE_STATIC);
        END(scene->c, t, AT(end), KIND_LOOP);
    }
    end_region(scene, end);
    return end;
}

static void test_serial_code_whatever_the_team(void)
{
    for (unsigned threads = 1; threads <= 4; threads *= 2) {
        struct scene s = scene_new(threads);
        const struct report *report =
            scene_report(&s, even_loop(&s, 200, scene_line(&s, 10), 800, 1000));

        assert_speedup(report, 2, 1000 / 600.0);
        assert_speedup(report, 8, 1000 / 300.0);
        assert_speedup(report, ANY_NUMBER, 1000 / 200.8);
        assert_limit(report, LIMIT_SERIAL, 0);
        scene_clear(&s);
    }
}

/* A schedule may cure that, so it is no bound. */
static void test_imbalance_sets_none(void)
{
    struct scene s = scene_new(2);
    const struct report *report =
        scene_report(&s, parallel_loop(&s, 0, scene_line(&s, 10), 900, 100));

    assert_speedup(report, 64, 64);
    assert_speedup(report, 256, 100);
    scene_clear(&s);
}

static void test_few_iterations(void)
{
    struct scene s = scene_new(2);
    const double first_end = even_loop(&s, 0, scene_line(&s, 10), 600, 6);
    const struct report *report =
        scene_report(&s, even_loop(&s, first_end, scene_line(&s, 20), 400, 400));

    assert_speedup(report, 4, 4);
    assert_speedup(report, 8, 1000 / (100 + 50.0));
    assert_speedup(report, ANY_NUMBER, 1000 / 101.0);
    assert_limit(report, LIMIT_ITERATIONS, 10);
    scene_clear(&s);
}

static void test_loop_outside_any_region(void)
{
    struct scene s = scene_new(1);

    BEGIN(s.c, 0, 0, KIND_LOOP, scene_line(&s, 5), 1000, SCHEDULE_STATIC);
    END(s.c, 0, AT(500), KIND_LOOP);
    const struct report *report =
        scene_report(&s, even_loop(&s, 500, scene_line(&s, 10), 500, 1000));

    assert_speedup(report, 2, 1000 / 750.0);
    scene_clear(&s);
}

/* One thread runs them one after the other, but a team would not. */
static void test_sections(void)
{
    static const double starts[] = {0, 100, 600};
    struct scene s = scene_new(1);
    const uint32_t site = scene_line(&s, 10);

    fork_team(&s, 0, site);
    BEGIN(s.c, 0, 0, KIND_SECTIONS, site, 3);
    for (unsigned i = 0; i < G_N_ELEMENTS(starts); i++)
        BEGIN(s.c, 0, AT(starts[i]), KIND_SECTION, 0, i);
    END(s.c, 0, AT(900), KIND_SECTIONS);
    end_region(&s, 900);
    assert_speedup(scene_report(&s, 900), 2, 900 / 500.0);
    assert_limit(s.report, LIMIT_SECTIONS, 10);
    scene_clear(&s);
}

static void test_single(void)
{
    struct scene s = scene_new(1);

    fork_team(&s, 0, scene_line(&s, 10));
    BEGIN(s.c, 0, 0, KIND_SINGLE, scene_line(&s, 12));
    END(s.c, 0, AT(100), KIND_SINGLE);
    arrive(&s, 0, 100, 0, BARRIER_WORKSHARE);
    release_team(&s, 100);
    end_region(&s, 500);
    assert_speedup(scene_report(&s, 500), 4, 500 / 200.0);
    assert_speedup(s.report, ANY_NUMBER, 5);
    assert_limit(s.report, LIMIT_SERIAL, 12);
    scene_clear(&s);
}

/* As gcc's on one thread. The second has nowait, and a static loop's barrier ends its phase. */
static void test_single_without_an_end(void)
{
    struct scene s = scene_new(1);

    fork_team(&s, 0, scene_line(&s, 10));
    INSTANT(s.c, 0, MS(100), KIND_SINGLE, scene_line(&s, 12), 0);
    arrive(&s, 0, 300, scene_line(&s, 12), BARRIER_EXPLICIT);
    release_team(&s, 300);
    INSTANT(s.c, 0, MS(300), KIND_SINGLE, scene_line(&s, 14), 0);
    arrive(&s, 0, 1000, scene_line(&s, 16), BARRIER_EXPLICIT);
    release_team(&s, 1000);
    end_region(&s, 1000);
    assert_speedup(scene_report(&s, 1000), 2, 1000 / 550.0);
    assert_speedup(s.report, ANY_NUMBER, 5);
    assert_limit(s.report, LIMIT_SERIAL, 12);
    scene_clear(&s);
}

/* One line takes two locks, and they are held side by side with the rest of the work. */
static void test_holds_of_one_lock(void)
{
    struct scene s = scene_new(1);
    const uint32_t site = scene_line(&s, 12);

    fork_team(&s, 0, scene_line(&s, 10));
    for (int i = 0; i < 10; i++) {
        BEGIN(s.c, 0, AT(100 * i), KIND_CRITICAL, site, 0x1000 + i % 2);
        ACQUIRED(s.c, 0, AT(100 * i), KIND_CRITICAL);
        END(s.c, 0, AT(100 * i + (i % 2 ? 10 : 40)), KIND_CRITICAL);
    }
    end_region(&s, 1000);
    assert_speedup(scene_report(&s, 1000), 4, 4);
    assert_speedup(s.report, 8, 5);
    assert_limit(s.report, LIMIT_LOCK, 12);
    scene_clear(&s);
}

/* Four tasks of 100 ms, on one thread. With `awaits`, the second is awaited before the third. */
static const struct report *four_tasks(struct scene *s, enum kind creator, unsigned flags,
                                       bool awaits)
{
    const uint32_t site = scene_line(s, 12);

    fork_team(s, 0, scene_line(s, 10));
    BEGIN(s->c, 0, 0, creator, scene_line(s, 11), creator == KIND_LOOP ? 2 : 0);
    for (unsigned i = 0; i < 4; i++) {
        INSTANT(s->c, 0, AT(100 * i), KIND_TASK_CREATE, site, i + 1, TASK_UNDEFERRED | flags);
        run_task(s, 0, 100 * i, 100 * (i + 1), site, i + 1);
        if (awaits && i == 1) {
            BEGIN(s->c, 0, AT(200), KIND_TASKWAIT, site);
            END(s->c, 0, AT(200), KIND_TASKWAIT);
        }
    }
    END(s->c, 0, AT(400), creator);
    end_region(s, 400);
    return scene_report(s, 400);
}

static void test_tasks(void)
{
    static const struct {
        enum kind creator;
        unsigned flags;
        bool awaits;
        double on_eight;
    } cases[] = {
        {KIND_SINGLE, 0, false, 4},
        {KIND_SINGLE, 0, true, 2},
        {KIND_LOOP, 0, true, 4},               /* other threads may take the later iterations */
        {KIND_SINGLE, TASK_OF_LOOP, false, 8}, /* a larger team gets smaller ones */
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct scene s = scene_new(1);

        assert_speedup(four_tasks(&s, cases[i].creator, cases[i].flags, cases[i].awaits), 8,
                       cases[i].on_eight);
        if (cases[i].on_eight < 8)
            assert_limit(s.report, LIMIT_TASKS, 12);
        scene_clear(&s);
    }
}

/* Each of 100 regions has 2 ms of work for each of 4 threads, and takes 1 ms to join. */
static void test_forks(void)
{
    struct scene s = scene_new(4);
    const uint32_t site = scene_line(&s, 10);

    for (int i = 0; i < 100; i++) {
        fork_team(&s, 3 * i, site);
        for (unsigned t = 0; t < 4; t++)
            arrive(&s, t, 3 * i + 2, site, BARRIER_CLOSING);
        join_team(&s, 3 * i + 3);
    }
    assert_speedup(scene_report(&s, 300), 2, 850 / 450.0);
    assert_speedup(s.report, 8, 850 / 200.0);
    assert_speedup(s.report, ANY_NUMBER, 8.5);
    assert_limit(s.report, LIMIT_FORKS, 10);
    scene_clear(&s);
}

void add_ceiling_tests(void)
{
    g_test_add_func("/ceiling/serial-code-whatever-the-team", test_serial_code_whatever_the_team);
    g_test_add_func("/ceiling/imbalance-sets-none", test_imbalance_sets_none);
    g_test_add_func("/ceiling/few-iterations", test_few_iterations);
    g_test_add_func("/ceiling/loop-outside-any-region", test_loop_outside_any_region);
    g_test_add_func("/ceiling/sections", test_sections);
    g_test_add_func("/ceiling/single", test_single);
    g_test_add_func("/ceiling/single-without-an-end", test_single_without_an_end);
    g_test_add_func("/ceiling/holds-of-one-lock", test_holds_of_one_lock);
    g_test_add_func("/ceiling/tasks", test_tasks);
    g_test_add_func("/ceiling/forks", test_forks);
}
