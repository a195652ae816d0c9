/* The timeline of the HTML page, and the bound on that page's size. */
#include <string.h>

#include "../../thinning.h"
#include "present/html/documents.h"
#include "scenes.h"

/* 2^15 bins of a millisecond each. */
enum { RUN_MS = 32768 };

static struct activity_grid *grid_of_trace(struct scene *scene, struct interval range)
{
    struct activity_grid *grid = activity_grid_new(trace_newest_run(scene->trace), range);
    const struct report_options options = {range.start_ns, range.end_ns,
                                           .delays = activity_grid_observer(grid)};

    scene->report = report_new(grid->run, &options, NULL);
    activity_grid_fill(grid, scene->report->calls);
    return grid;
}

static struct activity_grid *grid_of(struct scene *scene, double end, struct interval range)
{
    scene->trace = construct_open(scene->c, AT(end));
    return grid_of_trace(scene, range);
}

static struct activity_grid *whole_grid(struct scene *scene, double end)
{
    return grid_of(scene, end, (struct interval){0, INT64_MAX});
}

static void assert_layer(const struct activity_grid *grid, size_t row, int layer, size_t first,
                         size_t end, double expected_ms)
{
    const double *time_ns = activity_grid_row(grid, row)->time_ns[layer];
    double sum_ns = 0;

    for (size_t bin = first; time_ns && bin < end; bin++)
        sum_ns += time_ns[bin];
    g_assert_cmpfloat_with_epsilon(sum_ns / 1e6, expected_ms, 1e-6);
}

static unsigned main_line(const struct activity_grid *grid, size_t row, size_t bin)
{
    return trace_site(grid->run->trace, activity_grid_row(grid, row)->main_sites[bin].site)->line;
}

static void test_activities(void)
{
    struct scene s = scene_new(2);
    const uint32_t critical = scene_line(&s, 30);

    parallel_loop(&s, 10.25, scene_line(&s, 10), 100, 40);
    fork_team(&s, 200, scene_line(&s, 20));
    BEGIN(s.c, 1, AT(200.25), KIND_CRITICAL, critical, 1);
    ACQUIRED(s.c, 1, AT(207), KIND_CRITICAL);
    END(s.c, 1, AT(209), KIND_CRITICAL);
    for (unsigned i = 0; i < 2; i++)
        arrive(&s, i, 210, 0, BARRIER_CLOSING);
    join_team(&s, 210);
    struct activity_grid *grid = whole_grid(&s, RUN_MS);

    g_assert_cmpint(grid->bin_ns, ==, MS(1));
    assert_layer(grid, 0, ACTIVITY_WORK, 0, RUN_MS, RUN_MS);
    assert_layer(grid, 1, ACTIVITY_IDLE, 10, 11, 0.25);
    assert_layer(grid, 1, ACTIVITY_WORK, 10, 11, 0.75);
    assert_layer(grid, 1, ACTIVITY_WORK, 0, RUN_MS, 43.25);
    assert_layer(grid, 1, ACTIVITY_BARRIER, 50, 111, 60);
    assert_layer(grid, 1, ACTIVITY_MUTEX, 200, 207, 6.75);
    assert_layer(grid, 1, ACTIVITY_IDLE, 0, RUN_MS, RUN_MS - 110);
    g_assert_cmpuint(main_line(grid, 0, 10), ==, 10);
    g_assert_cmpuint(main_line(grid, 0, 110), ==, 0); /* mostly serial code */
    g_assert_cmpuint(main_line(grid, 1, 200), ==, 30);
    activity_grid_free(grid);
    scene_clear(&s);
}

static void test_delays_come_out_of_work(void)
{
    struct scene s = scene_new(1);

    read_stats(&s, 0, 100, 0, 100);
    read_usage(&s, 0, 100, (struct usage){0});
    read_stats(&s, 0, 200, 30, 50);
    read_usage(&s, 0, 200, (struct usage){10, .sleeps = 1});
    struct activity_grid *grid = whole_grid(&s, RUN_MS);

    assert_layer(grid, 0, ACTIVITY_WORK, 0, 100, 100);
    assert_layer(grid, 0, ACTIVITY_WORK, 100, 200, 40);
    assert_layer(grid, 0, FIRST_CLASS_LAYER + CLASS_PREEMPTED, 100, 150, 15);
    assert_layer(grid, 0, FIRST_CLASS_LAYER + CLASS_BLOCKED, 100, 200, 20);
    assert_layer(grid, 0, FIRST_CLASS_LAYER + CLASS_KERNEL, 100, 200, 10);
    activity_grid_free(grid);
    scene_clear(&s);
}

static void test_range_pause_and_truncation(void)
{
    struct scene s = scene_new(2);

    parallel_loop(&s, 0, scene_line(&s, 10), 1100, 1100);
    trace_writer_describe(s.c->writer,
                          &(struct metadata){CHUNK_PAUSE, .pause = {AT(1200), AT(1300)}});
    s.c->status = (struct status_chunk){STATUS_RECORD_LIMIT, .window_end = AT(2000)};
    struct activity_grid *grid =
        grid_of(&s, 2 * RUN_MS, (struct interval){MS(1000), MS(1000 + RUN_MS)});

    assert_layer(grid, 1, ACTIVITY_WORK, 0, 100, 100);
    assert_layer(grid, 1, LAYER_UNRECORDED, 200, 300, 100);
    assert_layer(grid, 1, ACTIVITY_IDLE, 0, RUN_MS, 800);
    assert_layer(grid, 1, LAYER_UNRECORDED, 1000, RUN_MS, RUN_MS - 1000);
    activity_grid_free(grid);
    scene_clear(&s);
}

static double layer_ms(const struct activity_grid *grid, size_t row, int layer)
{
    double sum_ns = 0;

    for (size_t bin = 0; bin < grid->bins; bin++)
        sum_ns += activity_grid_row(grid, row)->time_ns[layer][bin];
    return sum_ns / 1e6;
}

/* Thread 0 works throughout, and is preempted for a quarter of the time. Thread 1 waits for half.
 */
static void test_dropped_stretches_have_their_totals(void)
{
    enum { REGIONS = 10000, END_MS = REGIONS / 25 };
    struct scene s = {
        construct_in_blocks(&(struct process_chunk){.flags = PROCESS_SCHEDULER}, 1024), 2};
    const uint32_t site = scene_line(&s, 10);

    construct_thread(s.c, 0, ROLE_INITIAL, 0, NULL);
    for (int i = 0; i < REGIONS; i++)
        read_stats(&s, 0, parallel_loop(&s, 0.04 * i, site, 0.04, 0.02), 0.01, 0.03);
    g_autoptr(GBytes) whole = construct_bytes(s.c, AT(END_MS));
    g_autoptr(GBytes) thinned = thinned_bytes(whole, 16, 4e6);

    s.trace = trace_open_bytes("thinned", thinned, NULL);
    struct activity_grid *grid = grid_of_trace(&s, (struct interval){MS(100), MS(300)});

    g_assert_cmpfloat(layer_ms(grid, 0, LAYER_DROPPED), >, 100);
    g_assert_cmpfloat_with_epsilon(layer_ms(grid, 0, ACTIVITY_WORK), 150, 1);
    g_assert_cmpfloat_with_epsilon(layer_ms(grid, 0, FIRST_CLASS_LAYER + CLASS_PREEMPTED), 50, 1);
    g_assert_cmpfloat_with_epsilon(layer_ms(grid, 1, ACTIVITY_BARRIER), 100, 1);
    activity_grid_free(grid);
    scene_clear(&s);
}

static void add_busy_region(struct scene *s, double at, uint32_t site)
{
    fork_team(s, at, site);
    for (unsigned i = 0; i < s->threads; i++)
        arrive(s, i, at + 1 + i % 7, site, BARRIER_CLOSING);
    join_team(s, at + 8);
}

/* Many threads and many sites, with long names of the character that grows most when escaped. */
static void test_size_is_bounded(void)
{
    enum { THREADS = 130, SITES = 700, NAME_BYTES = 4000 };
    g_autofree char *name = g_strnfill(NAME_BYTES, '"');
    struct scene s =
        scene_of((struct process_chunk){.program = name + NAME_BYTES - 200, .command = name}, 0);

    for (; s.threads < THREADS; s.threads++)
        construct_thread(s.c, s.threads, s.threads ? ROLE_WORKER : ROLE_INITIAL, 0,
                         name + NAME_BYTES - 200);
    for (unsigned i = 0; i < SITES; i++)
        add_busy_region(&s, 10 * i, construct_site(s.c, name, i + 1, name));
    struct activity_grid *grid = whole_grid(&s, 10 * SITES);
    g_autofree char *html = report_html(s.report, grid);
    g_autofree char *sites = sites_html(s.report, s.report->sites);

    g_assert_cmpuint(grid->rows->len, ==, 44);
    g_assert_cmpuint(activity_grid_row(grid, 0)->lanes->len, ==, 3);
    assert_layer(grid, 0, ACTIVITY_BARRIER, 0, grid->bins, SITES * (7 + 6 + 5));
    g_assert_cmpuint(strlen(html), <, 5000000);
    g_assert_cmpuint(strlen(sites), <, 5000000);
    g_assert_nonnull(strstr(html, " more rows.</p>"));
    g_assert_nonnull(strstr(html, "<section id=\"threads\">"));
    g_assert_nonnull(strstr(sites, " more sites.</p>"));
    g_assert_null(strstr(html, "\"\"\""));
    activity_grid_free(grid);
    scene_clear(&s);
}

void add_grid_tests(void)
{
    g_test_add_func("/grid/activities", test_activities);
    g_test_add_func("/grid/delays-come-out-of-work", test_delays_come_out_of_work);
    g_test_add_func("/grid/range-pause-and-truncation", test_range_pause_and_truncation);
    g_test_add_func("/grid/dropped-stretches", test_dropped_stretches_have_their_totals);
    g_test_add_func("/grid/size-is-bounded", test_size_is_bounded);
}
