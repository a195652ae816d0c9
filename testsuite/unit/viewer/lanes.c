/* What lanes show besides their spans: delays, summaries, the critical path, and many processes. */
#include "../scratch.h"
#include "analysis/report.h"
#include "index/critical_path.h"
#include "indexed.h"
#include "view/details.h"
#include "view/rows.h"

enum { BAR_PX = 40, WIDTH = 1000 };

static struct construction *with_readings(void)
{
    struct construction *c = construct_new(&(struct process_chunk){.flags = PROCESS_SCHEDULER});

    construct_thread(c, 0, ROLE_INITIAL, 0, NULL);
    INSTANT(c, 0, 0, KIND_CPU, 0, 0);
    return c;
}

static struct image *draw(const struct indexed *indexed, struct row_content row, int64_t to_ns)
{
    return image_new(&indexed->rule, &row, (struct row_shape){16, BAR_PX, 6, 1},
                     grid_of((struct interval){0, to_ns}, WIDTH));
}

static int height_of(const struct image *image, int x, unsigned ink)
{
    int count = 0;

    for (int y = 0; y < BAR_PX; y++)
        count += image->pixels[y * WIDTH + x] == image->colors[ink];
    return count;
}

/* Half of the first region is asleep, and a quarter of the second in page faults. */
static struct indexed *delayed_trace(void)
{
    struct construction *c = with_readings();

    BEGIN(c, 0, 0, KIND_PARALLEL, 0);
    INSTANT(c, 0, MS(40), KIND_SCHED_STATS, 0, 0, 20000);
    BEGIN(c, 0, MS(40), KIND_BARRIER, 0);
    INSTANT(c, 0, MS(60), KIND_SCHED_STATS, 0, 0, 5000);
    INSTANT(c, 0, MS(60), KIND_USAGE, 0, 4000);
    END(c, 0, MS(60), KIND_BARRIER);
    INSTANT(c, 0, MS(100), KIND_SCHED_STATS, 0, 0, 40000);
    INSTANT(c, 0, MS(100), KIND_USAGE, 0, 10000, 10000);
    END(c, 0, MS(100), KIND_PARALLEL);
    return indexed_new(construct_open(c, MS(100)));
}

static void test_delays_are_the_reports(void)
{
    struct indexed *indexed = delayed_trace();
    struct report *report = report_new(trace_newest_run(indexed->rule.trace), NULL, NULL);
    const struct delay_sums sums =
        lane_delays(indexed->index->lanes, (struct interval){0, MS(100)});

    g_assert_true(sums.asleep_ns == MS(20) && sums.in_kernel_ns == MS(10));
    g_assert_cmpint(report->time_ns[CLASS_BLOCKED], ==, MS(20));
    g_assert_cmpint(report->time_ns[CLASS_KERNEL], ==, MS(10));
    report_free(report);
    indexed_free(indexed);
}

static void test_sleep_and_kernel_time_take_the_place_of_work(void)
{
    const float expected[] = {0.5F, 0.5F, 0, 0.75F, 0.75F};
    float working[5] = {0};
    struct indexed *indexed = delayed_trace();
    struct image *image =
        draw(indexed, (struct row_content){indexed->index->lanes, NO_SITE}, MS(100));

    g_assert_cmpint(height_of(image, 200, INK_BLOCKED), ==, BAR_PX / 2);
    g_assert_cmpint(height_of(image, 200, STATE_PARALLEL), ==, BAR_PX / 2);
    g_assert_cmpint(height_of(image, 500, STATE_BARRIER), ==, BAR_PX);
    g_assert_cmpint(height_of(image, 800, INK_KERNEL), ==, BAR_PX / 4);
    columns_add_work(indexed->index->lanes, grid_of((struct interval){0, MS(100)}, 5), false,
                     working);
    for (int x = 0; x < 5; x++)
        g_assert_cmpfloat_with_epsilon(working[x], expected[x], 0.001F);
    image_unref(image);
    indexed_free(indexed);
}

static void test_a_sleep_is_found_wherever_a_piece_begins(void)
{
    struct construction *c = with_readings();

    INSTANT(c, 0, MS(10), KIND_SCHED_STATS, 0, 0, 10000);
    INSTANT(c, 0, MS(50), KIND_SCHED_STATS, 0, 0, 0);
    struct trace *trace = construct_open(c, MS(60));
    struct piece *piece = piece_build(process_lane(run_process(trace_run(trace, 0), 0), 0),
                                      (struct interval){MS(50), MS(60)}, MS(1), true);
    const struct delay *sleep = &g_array_index(piece->delays.asleep, struct delay, 0);

    g_assert_cmpuint(piece->delays.asleep->len, ==, 1);
    g_assert_true(sleep->start_ns == MS(10) && sleep->end_ns == MS(50) && sleep->share == 1);
    piece_free(piece);
    trace_free(trace);
}

static void test_named_regions_alone_show_preemption(void)
{
    struct construction *c = construct_new(&(struct process_chunk){.flags = PROCESS_SCHEDULER});
    float working = 0;
    int hatched = 0;

    construct_thread(c, 0, ROLE_OTHER, 0, NULL);
    BEGIN(c, 0, 0, KIND_USER, construct_name(c, 0, "fft", "GPU"));
    INSTANT(c, 0, MS(100), KIND_SCHED_STATS, 0, 75000, 25000);
    END(c, 0, MS(100), KIND_USER);
    struct indexed *indexed = indexed_new(construct_open(c, MS(100)));
    const struct lane_index *lane = indexed->index->lanes;

    indexed->rule.coloring = COLOR_BY_DEVICE;
    struct image *image = draw(indexed, (struct row_content){lane, NO_SITE, 1}, MS(100));

    for (int x = 300; x < 360; x++)
        hatched += image->pixels[8 * WIDTH + x] != image->colors[INK_HUE];
    g_assert_cmpint(hatched, ==, 10);
    g_assert_cmpfloat(lane_cpu_share(indexed->totals, lane), ==, 0.25);
    columns_add_work(lane, grid_of((struct interval){0, MS(100)}, 1), false, &working);
    g_assert_cmpfloat_with_epsilon(working, 0.25F, 0.001F);
    image_unref(image);
    indexed_free(indexed);
}

/* A quarter of each step of 2.3 pixels is barrier. */
static void test_dense_spans_are_calm_and_keep_their_share(void)
{
    struct construction *c = construct_new(NULL);

    BEGIN(c, 0, 0, KIND_PARALLEL, 0);
    for (int64_t at = 0; at < US(800); at += 2300) {
        BEGIN(c, 0, at + 1725, KIND_BARRIER, 0);
        END(c, 0, at + 2300, KIND_BARRIER);
    }
    BEGIN(c, 0, US(900), KIND_BARRIER, 0);
    END(c, 0, US(902), KIND_BARRIER);
    struct indexed *indexed = indexed_new(construct_open(c, MS(1)));
    struct image *image =
        draw(indexed, (struct row_content){indexed->index->lanes, NO_SITE}, MS(1));

    for (int x = 20; x < 780; x++)
        g_assert_cmpint(abs(height_of(image, x, STATE_BARRIER) - BAR_PX / 4), <=, 1);
    g_assert_cmpint(height_of(image, 900, STATE_BARRIER), ==, BAR_PX);
    image_unref(image);
    indexed_free(indexed);
}

static void test_a_line_does_not_cover_a_narrow_region(void)
{
    struct construction *c = construct_new(NULL);

    for (int wide = 0; wide < 2; wide++) {
        BEGIN(c, 0, US(100 + 400 * wide), KIND_PARALLEL, 0);
        BEGIN(c, 0, US(100 + 400 * wide), KIND_LOOP, 0);
        END(c, 0, US(103 + 500 * wide), KIND_PARALLEL);
    }
    struct indexed *indexed = indexed_new(construct_open(c, MS(1)));
    struct image *image =
        draw(indexed, (struct row_content){indexed->index->lanes, NO_SITE}, MS(1));

    g_assert_cmpint(height_of(image, 100, STATE_PARALLEL), ==, BAR_PX);
    g_assert_cmphex(image->pixels[(BAR_PX + 3) * WIDTH + 100], ==, image->colors[INK_LOOP]);
    g_assert_cmpint(height_of(image, 500, INK_LOOP), ==, BAR_PX);
    image_unref(image);
    indexed_free(indexed);
}

static void test_a_folded_group_is_the_mean_of_its_lanes(void)
{
    struct construction *c = construct_new(NULL);

    for (unsigned thread = 0; thread < 40; thread++) {
        BEGIN(c, thread, 0, KIND_PARALLEL, 0);
        BEGIN(c, thread, thread < 10 ? MS(9) : MS(2), KIND_BARRIER, 0);
        END(c, thread, MS(10), KIND_PARALLEL);
    }
    struct indexed *indexed = indexed_new(construct_open(c, MS(10)));
    g_autoptr(GHashTable) toggled = g_hash_table_new(g_int64_hash, g_int64_equal);
    struct row_plan plan = {indexed->index, indexed->totals, .toggled = toggled,
                            .available_px = 300, .scale = 1};
    g_autoptr(GArray) crowd = rows_new(&plan);

    g_assert_true(rows_at(crowd, 0)->shape.is_crowded);
    plan.folds_all = true;
    for (plan.arrangement = VIEW_THREADS; plan.arrangement <= VIEW_SITES; plan.arrangement++) {
        g_autoptr(GArray) rows = rows_new(&plan);
        struct image *image = draw(indexed, rows_at(rows, 0)->content, MS(10));

        g_assert_cmpuint(rows->len, ==, 1);
        g_assert_cmpint(abs(height_of(image, 500, STATE_BARRIER) - BAR_PX * 3 / 4), <=, 1);
        g_assert_cmpint(abs(height_of(image, 500, STATE_PARALLEL) - BAR_PX / 4), <=, 1);
        image_unref(image);
    }
    indexed_free(indexed);
}

static void test_a_serial_stretch_has_its_bounds(void)
{
    struct construction *c = with_readings();
    struct pick pick;

    for (unsigned region = 0; region < 2; region++) {
        const uint32_t site = construct_site(c, "/a.c", 10 + region, "f");

        BEGIN(c, 0, MS(10 + 50 * region), KIND_FORK, site);
        BEGIN(c, 0, MS(11 + 50 * region), KIND_PARALLEL, site);
        END(c, 0, MS(20 + 50 * region), KIND_FORK);
    }
    struct indexed *indexed = indexed_new(construct_open(c, MS(100)));

    g_assert_false(pick_serial(indexed->index->lanes, MS(15), &pick));
    g_assert_true(pick_serial(indexed->index->lanes, MS(80), &pick));
    g_assert_true(pick.span.start == MS(70) && pick.span.end == MS(100) && pick.before == NO_SITE);
    g_assert_true(pick_serial(indexed->index->lanes, MS(30), &pick));
    g_autoptr(GArray) sheet = details_brief(indexed->document, &indexed->rule, &pick);
    g_autofree char *text = sheet_text(sheet);

    g_assert_cmpstr(text, ==, "serial code\nDuration: 40.0 ms\nAfter: a.c:10\nBefore: a.c:11\n");
    indexed_free(indexed);
}

static struct construction *team_of_three(void)
{
    struct construction *c = construct_new(NULL);

    construct_thread(c, 0, ROLE_INITIAL, 0, NULL);
    BEGIN(c, 0, MS(1), KIND_FORK, 0, 1);
    for (unsigned thread = 0; thread < 3; thread++)
        BEGIN(c, thread, MS(2), KIND_PARALLEL, 0, 1, thread);
    return c;
}

/* "thread:from-to", in milliseconds. The team joins at 90. */
static void assert_path(struct construction *c, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (unsigned thread = 0; thread < 3; thread++)
        END(c, thread, MS(90), thread == 0 ? KIND_FORK : KIND_PARALLEL);
    struct indexed *indexed = indexed_new(construct_open(c, MS(100)));
    struct critical_path *path =
        critical_path_new(indexed->index, (struct interval){0, INT64_MAX}, &(gint){0});
    const GArray *legs = path->processes->pdata[0];

    for (guint i = 0; i < legs->len; i++) {
        const struct leg *leg = &g_array_index(legs, struct leg, i);

        g_string_append_printf(text, "%u:%d-%d ", leg->lane->id, (int)(leg->range.start_ns / MS(1)),
                               (int)(leg->range.end_ns / MS(1)));
    }
    g_assert_cmpstr(text->str, ==, expected);
    critical_path_free(path);
    indexed_free(indexed);
}

/* Thread 2 wakes from the first barrier only after thread 0 has reached the second. */
static void test_the_path_follows_the_last_to_arrive(void)
{
    static const int times[3][3] = {{10, 31, 33}, {30, 31, 40}, {20, 35, 80}};
    struct construction *c = team_of_three();

    for (unsigned thread = 0; thread < 3; thread++) {
        BEGIN(c, thread, MS(times[thread][0]), KIND_BARRIER, 0);
        END(c, thread, MS(times[thread][1]), KIND_BARRIER);
        BEGIN(c, thread, MS(times[thread][2]), KIND_BARRIER, 0);
    }
    assert_path(c, "0:0-1 1:2-30 2:35-80 0:90-100 ");
}

static void test_the_path_follows_locks_and_tasks(void)
{
    struct construction *c = team_of_three();

    for (unsigned thread = 0; thread < 2; thread++) {
        BEGIN(c, thread, MS(3 + thread), KIND_CRITICAL, 0, 7);
        ACQUIRED(c, thread, MS(3 + 18 * thread), KIND_CRITICAL);
        END(c, thread, MS(20 + 10 * thread), KIND_CRITICAL);
    }
    BEGIN(c, 0, MS(21), KIND_BARRIER, 0);
    INSTANT(c, 1, MS(40), KIND_TASK_CREATE, 0, 1);
    BEGIN(c, 1, MS(45), KIND_TASKWAIT, 0);
    BEGIN(c, 2, MS(5), KIND_BARRIER, 0);
    BEGIN(c, 2, MS(41), KIND_TASK, 0, 1);
    END_TASK(c, 2, MS(70), TASK_COMPLETE);
    END(c, 1, MS(71), KIND_TASKWAIT);
    BEGIN(c, 1, MS(80), KIND_BARRIER, 0);
    assert_path(c, "0:0-20 1:21-40 2:41-70 1:71-80 0:90-100 ");
}

/* Each of two processes has two threads, and lasts 100 ms. */
static struct document *open_two(const char *directory, int64_t apart_ns, enum alignment alignment)
{
    static const char *const names[2][2] = {{"d", "b"}, {"a", "c"}};

    for (unsigned p = 0; p < 2; p++) {
        struct construction *c = construct_new(&(struct process_chunk){
            .pid = p + 1, .epoch_ns = MS(1000) + p * apart_ns, .run = names[p][0]});

        for (unsigned thread = 0; thread < 2; thread++)
            construct_thread(c, thread, ROLE_OTHER, 0, names[p][thread]);
        scratch_save(directory, p, c, MS(100));
    }
    return document_open((char *[]){(char *)directory, NULL}, alignment, NULL);
}

static void assert_extent(int64_t apart_ns, enum alignment alignment, int64_t end_ns)
{
    char *directory = scratch_new();
    struct document *document = open_two(directory, apart_ns, alignment);

    g_assert_cmpint(document_extent(document, NULL).end_ns, ==, end_ns);
    document_free(document);
    scratch_free(directory);
}

static void test_processes_that_overlap_share_the_clock(void)
{
    char *directory = scratch_new();
    struct document *document = open_two(directory, MS(30), ALIGN_AS_FITS);
    g_autoptr(GHashTable) toggled = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GArray) rows = rows_new(&(struct row_plan){
        document->index, .sort = SORT_NAME, .toggled = toggled, .scale = 1, .mingles = true});

    g_assert_cmpuint(rows->len, ==, 4);
    for (unsigned i = 0; i < 4; i++)
        g_assert_cmpint(*rows_at(rows, i)->content.lane->lane->name, ==, 'a' + (int)i);
    g_assert_cmpint(rows_at(rows, 0)->content.lane->range.start_ns, ==, MS(30));
    document_free(document);
    scratch_free(directory);
    assert_extent(MS(30), ALIGN_STARTS, MS(100));
    assert_extent(MS(300), ALIGN_AS_FITS, MS(100));
    assert_extent(MS(300), ALIGN_CLOCKS, MS(400));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/lanes/delays-as-reported", test_delays_are_the_reports);
    g_test_add_func("/lanes/delays", test_sleep_and_kernel_time_take_the_place_of_work);
    g_test_add_func("/lanes/sleep-at-a-cut", test_a_sleep_is_found_wherever_a_piece_begins);
    g_test_add_func("/lanes/named-only", test_named_regions_alone_show_preemption);
    g_test_add_func("/lanes/dense", test_dense_spans_are_calm_and_keep_their_share);
    g_test_add_func("/lanes/narrow-region", test_a_line_does_not_cover_a_narrow_region);
    g_test_add_func("/lanes/summary", test_a_folded_group_is_the_mean_of_its_lanes);
    g_test_add_func("/lanes/serial", test_a_serial_stretch_has_its_bounds);
    g_test_add_func("/lanes/path-barriers", test_the_path_follows_the_last_to_arrive);
    g_test_add_func("/lanes/path-locks-tasks", test_the_path_follows_locks_and_tasks);
    g_test_add_func("/lanes/clock", test_processes_that_overlap_share_the_clock);
    return g_test_run();
}
