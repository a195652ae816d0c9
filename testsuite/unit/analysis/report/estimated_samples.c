/* Stack samples that fall in dropped stretches count as they would with a timeline. */
#include "analysis/hot/hot.h"
#include "pairs.h"
#include "stacks.h"

/* Stacks are given for the middle of their activity, and stand for all its like since the last. */
enum { STEPS = 20000, STEPS_A_SAMPLE = 1000 };

static struct pair sampled_pair(struct stacks *stacks, double end)
{
    stacks_store(stacks, 1);
    return pair_of(&stacks->scene, end);
}

static bool is_sampled(int step)
{
    return step % STEPS_A_SAMPLE == STEPS_A_SAMPLE / 2;
}

static void sample(struct stacks *s, unsigned thread, double from, double length, uint64_t frame)
{
    RUNNING(s, thread, from + length / 2, length * STEPS_A_SAMPLE, frame);
}

static void assert_class(const struct pair *pair, enum time_class which, double ms)
{
    g_assert_cmpfloat_with_epsilon((double)pair->whole->time_ns[which], AT(ms), 1000);
    g_assert_cmpfloat_with_epsilon((double)pair->estimate->time_ns[which], AT(ms), AT(ms) / 100.0);
}

/*
 * Both threads make a task, wait, and run it. Half of the making is the runtime's. The wait is
 * called by a jump, so the program's frame names another function; and the task's body has gone on
 * by a jump, so no line tells its site.
 */
static void test_tasks(void)
{
    struct stacks stacks = stacks_of(long_scene());
    struct stacks *s = &stacks;
    const uint32_t region = scene_line(&s->scene, 10);
    const uint32_t task = scene_line(&s->scene, 20);
    const uint64_t base = worker_base(s);
    const uint64_t before = own(s, base, 11, NULL);
    const uint64_t making = foreign(s, own(s, base, 20, "GOMP_task"), RUNTIME, "GOMP_task", NULL);
    const uint64_t waiting = foreign(s, own(s, base, 22, "helper"), RUNTIME, "GOMP_taskwait", NULL);
    const uint64_t body = own(s, waiting, 5, NULL);

    fork_team(&s->scene, 0, region);
    for (int i = 0; i < 2 * STEPS; i++) {
        const unsigned thread = i % 2;
        const int step = i / 2;
        const double at = step * 0.01;

        INSTANT(s->scene.c, thread, AT(at + 0.004), KIND_TASK_CREATE, task, i + 1);
        BEGIN(s->scene.c, thread, AT(at + 0.004), KIND_TASKWAIT, task);
        run_task(&s->scene, thread, at + 0.007, at + 0.01, task, i + 1);
        END(s->scene.c, thread, AT(at + 0.01), KIND_TASKWAIT);
        if (!is_sampled(step))
            continue;
        sample(s, thread, at, 0.002, before);
        sample(s, thread, at + 0.002, 0.002, making);
        sample(s, thread, at + 0.004, 0.003, waiting);
        sample(s, thread, at + 0.007, 0.003, body);
    }
    for (unsigned thread = 0; thread < 2; thread++)
        arrive(&s->scene, thread, 200, region, BARRIER_CLOSING);
    join_team(&s->scene, 200);
    struct pair pair = sampled_pair(s, 200);

    assert_class(&pair, CLASS_WORK, 200);
    assert_class(&pair, CLASS_RUNTIME, 200);
    assert_agreement(&pair, 1);
    g_assert_cmpfloat_with_epsilon((double)site_at_line(pair.estimate, 20)->time_ns[CLASS_WORK],
                                   AT(120), AT(1));
    pair_clear(&pair);
}

/* By its name a fork may wait, but the samples with a timeline show that this part of it does not.
 */
static void test_samples_with_a_timeline_teach_the_others(void)
{
    struct stacks stacks = stacks_of(long_scene());
    struct stacks *s = &stacks;
    const uint64_t call = own(s, 0, 10, "__kmpc_fork_call");
    const uint64_t starting = foreign(s, call, RUNTIME, "__kmpc_fork_call", NULL);
    const uint64_t joining = foreign(s, call, RUNTIME, "__kmpc_fork_call", NULL);
    const uint64_t frames[] = {foreign(s, starting, RUNTIME, NULL, NULL),
                               own(s, starting, 11, NULL), foreign(s, joining, RUNTIME, NULL, NULL),
                               own(s, worker_base(s), 11, NULL)};
    const double end = loops(&s->scene, 0, 10, STEPS, 0.004, 0.01, 0);

    /* The first step is sure to be kept. */
    for (int step = 0; step < STEPS; step += STEPS_A_SAMPLE) {
        sample(s, 0, step * 0.01, 0.003, frames[0]);
        sample(s, 0, step * 0.01 + 0.003, 0.001, frames[1]);
        sample(s, 1, step * 0.01, 0.01, frames[3]);
        sample(s, 0, step * 0.01 + 0.004, 0.006, frames[2]);
    }
    struct pair pair = sampled_pair(s, end);

    assert_class(&pair, CLASS_RUNTIME, 60);
    assert_class(&pair, CLASS_WORK, 220);
    pair_clear(&pair);
}

static void assert_serial_lines(const struct pair *pair, unsigned line, const char *expected)
{
    for (unsigned i = 0; i < pair->estimate->findings->len; i++) {
        const struct finding *finding = report_finding(pair->estimate, i);

        if (finding->site->line == line) {
            g_assert_cmpuint(finding->serial.count, <=, STEPS);
            assert_lines(hot_of_finding(pair->estimate->hot, finding), expected);
            return;
        }
    }
    g_assert_not_reached();
}

/* The loop's body has serial code at line 5, regions at 10 and 20, and serial code between them. */
static void test_serial_code_lies_between_its_regions(void)
{
    struct stacks stacks = stacks_of(long_scene());
    struct stacks *s = &stacks;
    const uint32_t regions[] = {scene_line(&s->scene, 10), scene_line(&s->scene, 20)};

    for (int step = 0; step < STEPS; step++) {
        for (unsigned half = 0; half < 2; half++) {
            const double at = step * 0.02 + half * 0.008;
            const double serial = half ? 0.008 : 0.004;
            const unsigned line = 10 + 10 * half;

            parallel_loop(&s->scene, at + serial, regions[half], 0.004, 0.004);
            if (!is_sampled(step))
                continue;
            const uint64_t fork =
                foreign(s, own(s, 0, line, "GOMP_parallel"), RUNTIME, "GOMP_parallel", NULL);

            sample(s, 0, at, serial, own(s, 0, line - 5, NULL));
            sample(s, 0, at + serial, 0.004, own(s, fork, line + 1, NULL));
        }
    }
    struct pair pair = sampled_pair(s, STEPS * 0.02);

    assert_agreement(&pair, 2);
    assert_serial_lines(&pair, 10, "5 - 80");
    assert_serial_lines(&pair, 20, "15 - 160");
    pair_clear(&pair);
}

void add_estimated_sample_tests(void)
{
    g_test_add_func("/estimated-samples/tasks", test_tasks);
    g_test_add_func("/estimated-samples/those-with-a-timeline-teach-the-others",
                    test_samples_with_a_timeline_teach_the_others);
    g_test_add_func("/estimated-samples/serial-code-lies-between-its-regions",
                    test_serial_code_lies_between_its_regions);
}
