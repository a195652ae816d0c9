/* The lower pane's contents, on constructed runs and through the whole application. */
#include "../scratch.h"
#include "windowless.h"

static struct app *open_tab(char *directory, enum pane_tab tab)
{
    struct app *app = app_new(preferences_default(), (struct start){{0, INT64_MAX}}, true, wake);

    app_show_tab(app, tab);
    app_open(app, (char *[]){directory, NULL});
    settle(app);
    return app;
}

static void assert_table(struct app *app, const char *expected)
{
    settle(app);
    g_autofree char *text = pane_table_text(app->scene.pane.contents.table);

    g_assert_cmpstr(strchr(text, '\n') + 1, ==, expected);
}

/* Three steps of a region on two threads, the second of which idles for half of each. */
static void save_steps(const char *directory, unsigned run, unsigned line, int64_t unit_ns)
{
    g_autofree char *id = g_strdup_printf("%u", run);
    struct construction *c = construct_new(
        &(struct process_chunk){.pid = run + 1, .epoch_ns = MS(5000) * (run + 1), .run = id});
    const uint32_t region = construct_site(c, "/a.c", line, "f");
    const uint32_t step = construct_name(c, 0, "step", "GPU");
    static const int ends[] = {0, 20, 80, 100};

    construct_thread(c, 0, ROLE_INITIAL, 0, NULL);
    trace_writer_describe(
        c->writer,
        &(struct metadata){CHUNK_PARAMETER, .parameter = {.name = "tile", .value = line}});
    for (int i = 0; i < 3; i++) {
        const int64_t start_ns = ends[i] * unit_ns;
        const int64_t end_ns = ends[i + 1] * unit_ns;

        BEGIN(c, 0, start_ns, KIND_USER, step);
        BEGIN(c, 0, start_ns, KIND_FORK, region, i + 1);
        for (unsigned thread = 0; thread < 2; thread++) {
            BEGIN(c, thread, start_ns, KIND_PARALLEL, region, i + 1, thread);
            BEGIN(c, thread, thread ? (start_ns + end_ns) / 2 : end_ns, KIND_BARRIER, region,
                  BARRIER_CLOSING);
            END(c, thread, end_ns, thread ? KIND_PARALLEL : KIND_FORK);
        }
        END(c, 0, end_ns, KIND_USER);
    }
    scratch_save(directory, run, c, 100 * unit_ns);
}

static void test_the_table_follows_the_view_or_the_measure(void)
{
    char *directory = scratch_new();

    save_steps(directory, 0, 10, MS(1));
    struct app *app = open_tab(directory, PANE_SITES);

    assert_table(app, "a.c:10 parallel\t6\t200 ms\t33.3 ms\t60.0 ms\t50.0 ms\timbalance\tf\n"
                      "step\t3\t100 ms\t33.3 ms\t60.0 ms\t\t\tGPU\n");
    app_command(app, COMMAND_LONGEST);
    g_assert_true(app->scene.selection.span.start == MS(20) &&
                  app->scene.selection.span.end == MS(80));
    axis_show(&app->scene.axis, (struct interval){MS(25), MS(35)});
    assert_table(app, "a.c:10 parallel\t2\t20.0 ms\t10.0 ms\t10.0 ms\t\t\tf\n"
                      "step\t1\t10.0 ms\t10.0 ms\t10.0 ms\t\t\tGPU\n");
    app_measure(app, 0, (struct interval){MS(81), MS(85)});
    app->scene.pane.orders[PANE_SITES] = (struct pane_table_order){2, true};
    assert_table(app, "step\t1\t4.00 ms\t4.00 ms\t4.00 ms\t\t\tGPU\n"
                      "a.c:10 parallel\t2\t8.00 ms\t4.00 ms\t4.00 ms\t\t\tf\n");
    app_free(app);
    scratch_free(directory);
}

static void test_a_parallel_for_has_one_row(void)
{
    struct construction *c = construct_new(NULL);
    const uint32_t region = construct_site(c, "/a.c", 3, "f");
    const uint32_t loop = construct_site(c, "/a.c", 3, "f");
    char *directory = scratch_new();

    construct_thread(c, 0, ROLE_INITIAL, 0, NULL);
    BEGIN(c, 0, 0, KIND_FORK, region, 1);
    for (unsigned thread = 0; thread < 2; thread++) {
        const int64_t done_ns = thread ? MS(20) : MS(60);

        BEGIN(c, thread, 0, KIND_PARALLEL, region, 1, thread);
        BEGIN(c, thread, 0, KIND_LOOP, loop);
        END(c, thread, done_ns, KIND_LOOP);
        BEGIN(c, thread, done_ns, KIND_BARRIER, region, BARRIER_CLOSING);
        END(c, thread, MS(60), thread ? KIND_PARALLEL : KIND_FORK);
    }
    scratch_save(directory, 0, c, MS(60));
    struct app *app = open_tab(directory, PANE_SITES);

    assert_table(app, "a.c:3 parallel for\t2\t120 ms\t60.0 ms\t60.0 ms\t40.0 ms\timbalance\tf\n");
    app_free(app);
    scratch_free(directory);
}

static void test_a_recursion_is_totalled_once(void)
{
    struct construction *c = construct_new(NULL);
    const uint32_t site = construct_site(c, "/a.c", 3, "f");
    char *directory = scratch_new();

    BEGIN(c, 0, 0, KIND_TASK, site, 1);
    BEGIN(c, 0, MS(2), KIND_TASK, site, 2);
    END_TASK(c, 0, MS(4), TASK_COMPLETE);
    END_TASK(c, 0, MS(8), TASK_COMPLETE);
    scratch_save(directory, 0, c, MS(9));
    struct app *app = open_tab(directory, PANE_SITES);
    const struct site_time *time = app->scene.pane.contents.histogram;

    g_assert_true(time->all.count == 2 && time->total_ns == 8e6 && time->sum_ns == 10e6);
    g_assert_true(g_hash_table_contains(time->buckets, GINT_TO_POINTER(bucket_of(MS(2)))));
    app_free(app);
    scratch_free(directory);
}

static void test_two_runs_are_compared_and_charted(void)
{
    char *directory = scratch_new();

    save_steps(directory, 0, 10, MS(2));
    save_steps(directory, 1, 12, MS(1));
    struct app *app = open_tab(directory, PANE_DIFF);
    const struct pane_contents *contents = &app->scene.pane.contents;
    const struct pane_table_row *first = pane_table_row_at(contents->table, 0);
    const uint32_t site = first->target.where.site;

    g_assert_true(g_str_has_prefix(contents->note, "undecided: NEW takes 50.0% less time"));
    g_assert_true(g_str_has_suffix(contents->note, "needs 3 finished runs a side."));
    g_assert_cmpstr(first->cells[0], ==, "a.c:12 parallel");
    g_assert_cmpstr(first->cells[3], ==, "-100 ms");
    g_assert_cmpstr(first->cells[5], ==, "work (was a.c:10)");
    g_assert_cmphex(
        first->color, ==,
        ink_color(PALETTE_CLASSIC, INK_HUE + site_hue(app->scene.totals->hues, 1, site)));

    app_command(app, COMMAND_PANE_RUNS);
    assert_table(app, "app\t2\t10\t200 ms\napp\t2\t12\t100 ms\n");
    g_assert_cmpstr(contents->plot->title, ==, "duration against tile");
    app_choose_site(app, site, KIND_PARALLEL);
    assert_table(app, "app\t2\t10\t200 ms\t400 ms\napp\t2\t12\t100 ms\t200 ms\n");
    g_assert_true(g_array_index(contents->plot->points, struct plot_point, 0).x == 10 &&
                  g_array_index(contents->plot->points, struct plot_point, 0).y_ns == 400e6);
    app_free(app);
    scratch_free(directory);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/pane/table", test_the_table_follows_the_view_or_the_measure);
    g_test_add_func("/pane/combined", test_a_parallel_for_has_one_row);
    g_test_add_func("/pane/recursion", test_a_recursion_is_totalled_once);
    g_test_add_func("/pane/two-runs", test_two_runs_are_compared_and_charted);
    return g_test_run();
}
