/* Which spans are drawn as very short or unusually long. */
#include "../scratch.h"
#include "analysis/report.h"
#include "pixels.h"

static void test_short_tasks_are_lighter_and_long_ones_marked(void)
{
    struct construction *c = construct_new(NULL);
    int64_t at = 0;

    for (int task = 0; task < 40; task++) {
        BEGIN(c, 0, at, KIND_TASK, 0, task);
        at += task == 0 ? 900 : task == 30 ? US(60) : US(3);
        END_TASK(c, 0, at, TASK_COMPLETE);
    }
    struct indexed *indexed = indexed_new(construct_open(c, US(200)));
    struct image *image = draw(indexed, NO_SITE, 0, US(200));

    g_assert_cmphex(pixel(image, 3, 20), ==, classic(STATE_SHORT_TASK));
    g_assert_cmphex(pixel(image, 12, 20), ==, classic(STATE_TASK));
    g_assert_cmpint(count_color(image, 0, 1, COLOR_OUTLIER), ==, 300);
    image_unref(image);
    indexed_free(indexed);
}

/* Tasks back to back cost the least that the report ever assumes. */
static void assert_verdict_on_tasks(int64_t each_ns, bool too_fine)
{
    struct construction *c = construct_new(NULL);
    const uint32_t site = construct_site(c, "/src/a.c", 10, "f");
    const int64_t tasks = 150000;

    construct_thread(c, 0, ROLE_INITIAL, 0, NULL);
    BEGIN(c, 0, 0, KIND_FORK, 0, 1);
    RECORD(c, 0, 0, EDGE_BEGIN, KIND_PARALLEL, 0, 1, 0, 1);
    for (int64_t task = 1; task <= tasks; task++) {
        INSTANT(c, 0, task * each_ns, KIND_TASK_CREATE, site, task, TASK_UNDEFERRED);
        BEGIN(c, 0, task * each_ns, KIND_TASK, site, task);
        END_TASK(c, 0, (task + 1) * each_ns, TASK_COMPLETE);
    }
    END(c, 0, (tasks + 1) * each_ns, KIND_FORK);
    struct indexed *indexed = indexed_new(construct_open(c, (tasks + 1) * each_ns));
    struct report *report = report_new(trace_newest_run(indexed->rule.trace), NULL, NULL);

    g_assert_cmpuint(report->findings->len, ==, too_fine);
    g_assert_true(!too_fine || report_finding(report, 0)->cause == CAUSE_TOO_FINE);
    g_assert_cmpuint(indexed->totals->states >> STATE_SHORT_TASK & 1, ==, too_fine);
    report_free(report);
    indexed_free(indexed);
}

static void test_short_tasks_are_too_fine_for_the_report(void)
{
    assert_verdict_on_tasks(SHORT_TASK_NS * 9 / 10, true);
    assert_verdict_on_tasks(SHORT_TASK_NS * 11 / 10, false);
}

static void test_outliers_are_judged_within_their_run(void)
{
    const struct process_chunk processes[] = {{.pid = 1, .epoch_ns = 10, .run = "slow"},
                                              {.pid = 2, .epoch_ns = MS(5000), .run = "fast"}};
    char *directory = scratch_new();

    for (unsigned run = 0; run < 2; run++) {
        struct construction *c = construct_new(&processes[run]);
        const uint32_t site = construct_site(c, "/src/a.c", 10, "f");
        const int64_t each_ns = run == 0 ? MS(40) : MS(1);

        for (int64_t at = 0; at < MS(80); at += each_ns) {
            BEGIN(c, 0, at, KIND_PARALLEL, site);
            END(c, 0, at + each_ns, KIND_PARALLEL);
        }
        scratch_save(directory, run, c, MS(100));
    }
    struct indexed *indexed = indexed_new(scratch_open(directory));
    struct image *image = draw(indexed, NO_SITE, 0, MS(100));

    g_assert_cmpint(count_color(image, 0, 1, classic(STATE_PARALLEL)), ==, 800);
    image_unref(image);
    indexed_free(indexed);
    scratch_free(directory);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/outliers/short-and-long", test_short_tasks_are_lighter_and_long_ones_marked);
    g_test_add_func("/outliers/short-is-too-fine", test_short_tasks_are_too_fine_for_the_report);
    g_test_add_func("/outliers/outliers-by-run", test_outliers_are_judged_within_their_run);
    return g_test_run();
}
