/* What the viewer makes of a thinned trace. */
#include "index/dropped.h"

#include "../scratch.h"
#include "../thinning.h"
#include "indexed.h"
#include "picture/columns.h"
#include "windowless.h"

enum { REGIONS = 10000, PERIOD_US = 50 };

/* Thread 0 is serial for a fifth of the time. Thread 1 works for one fifth, and waits for three. */
static GBytes *thinned_regions_bytes(void)
{
    struct construction *c = construct_in_blocks(NULL, 1024);
    const uint32_t site = construct_site(c, "/a.c", 1, "f");

    construct_thread(c, 0, ROLE_INITIAL, 0, NULL);
    for (int i = 0; i < REGIONS; i++) {
        const int64_t at = US(i * PERIOD_US);

        for (unsigned thread = 0; thread < 2; thread++) {
            RECORD(c, thread, at, EDGE_BEGIN, KIND_PARALLEL, site, i + 1, thread, 2);
            BEGIN(c, thread, at + US(thread == 0 ? 40 : 10), KIND_BARRIER, site, BARRIER_CLOSING);
            END(c, thread, at + US(40), KIND_PARALLEL);
        }
    }
    g_autoptr(GBytes) whole = construct_bytes(c, US(REGIONS * PERIOD_US));
    return thinned_bytes(whole, 16, 20e6);
}

static struct indexed *thinned_regions(void)
{
    g_autoptr(GBytes) thinned = thinned_regions_bytes();

    return indexed_new(trace_open_bytes("thinned", thinned, NULL));
}

static struct interval a_dropped_stretch(const struct indexed *indexed)
{
    const struct process *process = indexed->index->lanes[0].lane->process;

    g_assert_cmpuint(process->dropped->len, >, 15);
    return process_dropped(process, 7);
}

static void assert_share(const struct indexed *indexed, unsigned lane, unsigned ink, double share)
{
    const struct interval gap = a_dropped_stretch(indexed);
    struct columns *columns =
        columns_new(&indexed->rule, &(struct row_content){&indexed->index->lanes[lane], NO_SITE},
                    grid_of(gap, 10));

    g_assert_cmpfloat_with_epsilon(columns->tracks[BAR_TRACK][5].share[ink], share, 0.02);
    columns_free(columns);
}

static void test_it_is_drawn_from_totals(void)
{
    struct indexed *indexed = thinned_regions();

    assert_share(indexed, 0, STATE_PARALLEL, 0.8);
    assert_share(indexed, 0, STATE_SERIAL, 0.2);
    assert_share(indexed, 1, STATE_PARALLEL, 0.2);
    assert_share(indexed, 1, STATE_BARRIER, 0.6);
    g_assert_cmpfloat_with_epsilon(indexed->totals->lanes[0].work_ns, US(REGIONS * PERIOD_US), 10);
    g_assert_cmpfloat_with_epsilon(indexed->totals->lanes[1].work_ns, US(REGIONS * 10), 10);
    indexed_free(indexed);
}

static void test_the_nearest_kept_stretch(void)
{
    struct indexed *indexed = thinned_regions();
    const struct interval gap = a_dropped_stretch(indexed);
    const struct interval early = {gap.start_ns + 10, gap.start_ns + 20};
    const struct interval late = {gap.end_ns - 20, gap.end_ns - 10};

    g_assert_cmpint(dropped_nearest_kept(indexed->index, early).end_ns, ==, gap.start_ns);
    g_assert_cmpint(dropped_nearest_kept(indexed->index, late).start_ns, ==, gap.end_ns);
    indexed_free(indexed);
}

static char *tooltip_of_last_lane(struct app *app)
{
    const struct scene *scene = &app->scene;

    settle(app);
    const struct rect rect =
        scene_row_rect(scene, &g_array_index(scene->rows, struct row, scene->rows->len - 1));

    app_move(app, rect.x + rect.width / 2, rect.y + rect.height / 2);
    g_autoptr(GArray) sheet = app_tooltip(app);

    return sheet_text(sheet);
}

static void test_its_tooltip_and_the_key_that_leaves_it(void)
{
    g_autoptr(GBytes) thinned = thinned_regions_bytes();
    char *directory = scratch_new();
    struct app *app = app_new(preferences_default(), (struct start){{0, INT64_MAX}}, true, wake);

    scratch_save_bytes(directory, 0, thinned);
    app_resize(app, 900, 600, 1);
    app_open(app, (char *[]){directory, NULL});
    settle(app);
    const struct process *process = app->scene.document->index->lanes[0].lane->process;
    const struct interval gap = process_dropped(process, 7);
    const struct interval kept = process_kept(process, 8);

    axis_fit(&app->scene.axis, (struct interval){gap.end_ns - US(100), gap.end_ns - US(50)});
    g_autofree char *inside = tooltip_of_last_lane(app);

    g_assert_cmpstr(inside, ==,
                    "Dropped stretch\nLength: 12.3 ms\nIdle: 2.45 ms\nWork: 2.45 ms\nBarrier: 7.38 "
                    "ms\nE goes to the nearest kept stretch.\n");
    app_key(app, "e", true);
    g_autofree char *outside = tooltip_of_last_lane(app);

    g_assert_cmpint(interval_overlap_ns(app->scene.axis.range, kept), ==, interval_ns(kept));
    g_assert_cmpint(interval_ns(app->scene.axis.range), <, 2 * interval_ns(kept));
    g_assert_false(g_str_has_prefix(outside, "Dropped stretch"));
    app_free(app);
    scratch_free(directory);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/dropped/it-is-drawn-from-totals", test_it_is_drawn_from_totals);
    g_test_add_func("/dropped/the-nearest-kept-stretch", test_the_nearest_kept_stretch);
    g_test_add_func("/dropped/its-tooltip-and-the-key-that-leaves-it",
                    test_its_tooltip_and_the_key_that_leaves_it);
    return g_test_run();
}
