/* The time axis, the ruler, the layout and the settings file. */
#include "../scratch.h"
#include "app/damage.h"
#include "picture/grid.h"
#include "view/axis.h"
#include "view/preferences.h"
#include "view/ruler.h"

#define ASSERT_RANGE(axis, from, to)                                                               \
    do {                                                                                           \
        g_assert_cmpint((axis).range.start_ns, ==, from);                                          \
        g_assert_cmpint((axis).range.end_ns, ==, to);                                              \
    } while (0)

static void test_zoom_down_goes_back_and_then_outward(void)
{
    struct axis axis = {0};

    axis_set_extent(&axis, (struct interval){0, MS(1000)});
    axis_show(&axis, (struct interval){MS(400), MS(600)});
    axis_jump(&axis, (struct interval){MS(420), MS(460)});
    axis_zoom_in(&axis);
    ASSERT_RANGE(axis, MS(430), MS(450));
    axis_back(&axis);
    ASSERT_RANGE(axis, MS(420), MS(460));
    axis_back(&axis);
    ASSERT_RANGE(axis, MS(400), MS(600));
    axis_back(&axis);
    ASSERT_RANGE(axis, MS(300), MS(700));
    for (int i = 0; i < 3; i++)
        axis_back(&axis);
    ASSERT_RANGE(axis, 0, MS(1000));
}

static void test_the_view_stays_within_bounds(void)
{
    struct axis axis = {0};

    axis_set_extent(&axis, (struct interval){MS(100), MS(900)});
    axis_zoom(&axis, 4, 0.25);
    ASSERT_RANGE(axis, MS(250), MS(450));
    axis_pan(&axis, 50);
    ASSERT_RANGE(axis, MS(700), MS(900));
    axis_fit(&axis, (struct interval){MS(200), MS(280)});
    ASSERT_RANGE(axis, MS(190), MS(290));
    for (int i = 0; i < 3 * AXIS_HISTORY; i++)
        axis_jump(&axis, (struct interval){MS(200 + i), MS(200 + i)});
    g_assert_cmpint(interval_ns(axis.range), ==, LEAST_RANGE_NS);
    axis_back(&axis);
    g_assert_cmpint(axis.range.start_ns, ==, MS(200 + 3 * AXIS_HISTORY - 2));
    axis_set_extent(&axis, (struct interval){0, 0});
    ASSERT_RANGE(axis, 0, LEAST_RANGE_NS);
}

static void test_panning_keeps_the_columns(void)
{
    const struct grid before = grid_of((struct interval){1000003, 8000010}, 1154);
    const struct grid after = grid_of((struct interval){1234570, 8234577}, 1154);

    g_assert_cmpfloat(grid_time(after, 0), ==, grid_time(before, after.first - before.first));
    g_assert_cmpfloat(after.first - before.first, ==, 39);
}

static void assert_ticks(int64_t from_ns, int64_t to_ns, const char *expected)
{
    const struct ruler ruler = ruler_new((struct interval){from_ns, to_ns}, 10);
    g_autofree char *origin = exact_time_text(ruler.origin_ns);
    g_autofree char *first = ruler_label(&ruler, ruler.first_ns);
    g_autofree char *second = ruler_label(&ruler, ruler.first_ns + ruler.step_ns);
    g_autofree char *all = g_strjoin(" | ", origin, first, second, NULL);

    g_assert_cmpstr(all, ==, expected);
}

static void test_the_ruler_changes_units(void)
{
    assert_ticks(0, MS(40000), "0 s | 0 s | 5 s");
    assert_ticks(0, MS(360), "0 s | 0.00 s | 0.05 s");
    assert_ticks(MS(251), MS(270), "0 s | 252 ms | 254 ms");
    assert_ticks(US(12204310), US(12204400), "12.204 s | +310 us | +320 us");
    assert_ticks(MS(3600000) + 1, MS(3600000) + 101, "3600 s | +10 ns | +20 ns");
}

static void assert_apart_and_inside(const struct layout *layout, const struct rect *rects,
                                    int count)
{
    for (int i = 0; i < count; i++) {
        g_assert_cmpint(rects[i].height, >=, 0);
        g_assert_cmpint(rect_bottom(rects[i]), <=, layout->window.height);
        g_assert_cmpint(rect_right(rects[i]), <=, layout->window.width);
        for (int j = 0; j < i; j++)
            g_assert_cmpint(rect_intersection(rects[i], rects[j]).width, ==, 0);
    }
}

static void test_nothing_overlaps_at_any_size(void)
{
    for (int width = LEAST_WIDTH_PX; width <= 2560; width += 97) {
        for (int halves = 2; halves <= 6; halves++) {
            const struct layout l = layout_new(&(struct layout_request){
                width * halves / 2, width * halves / 3, halves / 2.0, true, true, true, 5, 20, 104,
                .pane_share = 0.9, .has_histogram = true});
            const struct rect areas[] = {l.toolbar, l.notices,   l.overview, l.detail, l.ruler,
                                         l.names,   l.scrollbar, l.lanes,    l.legend, l.panel,
                                         l.status,  l.tabs,      l.pane};

            assert_apart_and_inside(&l, areas, G_N_ELEMENTS(areas));
            assert_apart_and_inside(&l, l.controls, COMMAND_COUNT);
            g_assert_cmpint(l.lanes.height, >, 0);
            g_assert_cmpint(l.controls[COMMAND_LEGEND].width > 0, >=, width >= 500);
            g_assert_cmpint(l.controls[COMMAND_SEARCH].width > 0, >=, width >= 1280);
        }
    }
}

static void test_the_longest_legend_fits_beside_the_panel(void)
{
    const struct layout layout = layout_new(&(struct layout_request){
        1280, 720, 1, .panel = true, .legend_entries = 20, .legend_cell_px = 140});

    g_assert_cmpint(rect_bottom(layout_legend_cell(&layout, 19)), <=, rect_bottom(layout.legend));
}

static void test_the_thumb_and_its_inverse(void)
{
    const struct layout layout = layout_new(&(struct layout_request){1280, 720, 1, true});
    const struct rect bar = layout.scrollbar;
    const int most = 3 * bar.height;

    g_assert_cmpint(layout_thumb(&layout, bar.height, 0).height, ==, 0);
    g_assert_cmpint(layout_thumb(&layout, 4 * bar.height, 0).height, ==, bar.height / 4);
    g_assert_cmpint(rect_bottom(layout_thumb(&layout, 4 * bar.height, most)), ==, rect_bottom(bar));
    g_assert_cmpint(layout_scroll_for_thumb(&layout, 4 * bar.height, 5000), ==, most);
    g_assert_cmpint(layout_scroll_for_thumb(&layout, 4 * bar.height, -5), ==, 0);
}

static void test_settings_come_back_or_fall_back(void)
{
    static const char *const damaged[] = {"", "\x01\xff", "[tlogview]\nsort=work\nsize=9x9\n",
                                          "[tlogview]\nview=pie\n", "[other]\n"};
    const struct preferences saved = {
        900, 500, VIEW_SITES, COLOR_BY_CORE, PALETTE_COLOR_BLIND, SORT_NAME_DOWN, THEME_LIGHT};
    const struct preferences defaults = preferences_default();
    char *directory = scratch_new();
    g_autofree char *path = g_build_filename(directory, "new", "tlogview.ini", NULL);
    g_autoptr(GError) unknown = NULL;
    struct preferences read;

    g_assert_true(preferences_load(&read, path, NULL));
    g_assert_true(preferences_save(&saved, path, NULL));
    g_assert_true(preferences_load(&read, path, NULL));
    g_assert_cmpmem(&read, sizeof read, &saved, sizeof saved);
    g_file_set_contents(path, "[TlogView]\r\nSort = Work \r\nsort=work\r\nSIZE=800x600", -1, NULL);
    g_assert_true(preferences_load(&read, path, NULL));
    g_assert_true(read.sort == SORT_WORK && read.width_px == 800);
    g_assert_true(preferences_save(&saved, path, NULL));
    g_assert_true(preferences_load(&read, path, NULL));
    g_assert_cmpmem(&read, sizeof read, &saved, sizeof saved);
    g_file_set_contents(path, "[tlogview]\ncolour=site\nsort=work\n", -1, NULL);
    g_assert_false(preferences_load(&read, path, &unknown));
    g_assert_nonnull(strstr(unknown->message, "ignoring 'colour'"));
    g_assert_cmpint(read.sort, ==, SORT_WORK);
    for (size_t i = 0; i < G_N_ELEMENTS(damaged); i++) {
        g_autoptr(GError) error = NULL;

        g_file_set_contents(path, damaged[i], -1, NULL);
        g_assert_false(preferences_load(&read, path, &error));
        g_assert_true(g_str_has_prefix(error->message, path));
        g_assert_cmpmem(&read, sizeof read, &defaults, sizeof defaults);
    }
    scratch_free(directory);
}

static void test_saving_keeps_the_rest_of_the_file(void)
{
    const struct preferences saved = preferences_default();
    char *directory = scratch_new();
    g_autofree char *path = g_build_filename(directory, "tlogview.ini", NULL);
    g_autofree char *text = NULL;

    g_file_set_contents(path, "[tlogview]\n# for the beamer\nsize=800x600\nlater=1\n", -1, NULL);
    g_assert_true(preferences_save(&saved, path, NULL));
    g_file_get_contents(path, &text, NULL, NULL);
    g_assert_true(g_str_has_prefix(text, "[tlogview]\n# for the beamer\nsize=1280x720\nlater=1\n"));
    scratch_free(directory);
}

static void test_zoom_down_never_zooms_in(void)
{
    struct axis axis = {0};

    axis_set_extent(&axis, (struct interval){0, MS(1000)});
    axis_jump(&axis, (struct interval){MS(400), MS(410)});
    axis_jump(&axis, axis.extent);
    axis_back(&axis);
    ASSERT_RANGE(axis, 0, MS(1000));
    axis_undo(&axis);
    ASSERT_RANGE(axis, MS(400), MS(410));
    axis_jump(&axis, axis.extent);
    axis_zoom(&axis, 2, 0);
    axis_back(&axis);
    ASSERT_RANGE(axis, 0, MS(1000));
}

static void test_every_button_is_in_reach_at_any_size(void)
{
    const struct layout wide = layout_new(&(struct layout_request){2560, 720, 1, true});

    for (int width = LEAST_WIDTH_PX; width <= 1400; width += 61) {
        const struct layout layout = layout_new(
            &(struct layout_request){width, width * 5 / 8, 1, true, .menu = COMMAND_MORE_MENU});

        for (const enum command *entry = layout.entries; *entry; entry++) {
            const struct rect rect = layout.controls[*entry];

            assert_apart_and_inside(&layout, &rect, 1);
            g_assert_cmpint(layout_control_at(&layout, rect.x, rect.y), ==, *entry);
        }
        g_assert_cmpint(layout.menu.x, >=, 0);
        for (enum command command = COMMAND_NONE; command < COMMAND_COUNT; command++)
            if (wide.controls[command].height > 0 && wide.controls[command].y < wide.toolbar.height)
                g_assert_cmpint(layout.controls[command].height, >=, 16);
    }
}

static void test_the_changes_alone_rebuild_each_frame(void)
{
    enum { WIDTH = 333, HEIGHT = 101, STRIDE = 340 };
    g_autofree uint32_t *pixels = g_new0(uint32_t, (size_t)STRIDE * HEIGHT);
    g_autofree uint32_t *remote = g_new0(uint32_t, (size_t)STRIDE * HEIGHT);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const struct canvas canvas = {pixels, STRIDE, {0, 0, WIDTH, HEIGHT}};
    struct damage damage = {0};

    for (int frame = 0; frame < 200; frame++) {
        int sent = 0;

        for (int i = 0; i < frame % 4; i++)
            canvas_fill(&canvas,
                        (struct rect){g_rand_int_range(random, 0, WIDTH),
                                      g_rand_int_range(random, 0, HEIGHT), 20, 5},
                        (uint32_t)frame);
        g_autoptr(GArray) rects = damage_find(&damage, &canvas);

        for (guint i = 0; i < rects->len; i++) {
            const struct rect rect = g_array_index(rects, struct rect, i);

            for (int y = rect.y; y < rect_bottom(rect); y++)
                memcpy(&remote[y * STRIDE + rect.x], canvas_pixel(&canvas, rect.x, y),
                       (size_t)rect.width * sizeof *pixels);
            sent += rect.width * rect.height;
        }
        g_assert_cmpint(memcmp(pixels, remote, sizeof *pixels * STRIDE * HEIGHT), ==, 0);
        g_assert_true(frame == 0 ? sent == WIDTH * HEIGHT : sent <= frame % 4 * 64 * 16);
    }
    damage_forget(&damage);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/view/zoom-down", test_zoom_down_goes_back_and_then_outward);
    g_test_add_func("/view/bounds", test_the_view_stays_within_bounds);
    g_test_add_func("/view/no-shimmer", test_panning_keeps_the_columns);
    g_test_add_func("/view/ruler", test_the_ruler_changes_units);
    g_test_add_func("/view/layout", test_nothing_overlaps_at_any_size);
    g_test_add_func("/view/legend", test_the_longest_legend_fits_beside_the_panel);
    g_test_add_func("/view/thumb", test_the_thumb_and_its_inverse);
    g_test_add_func("/view/settings", test_settings_come_back_or_fall_back);
    g_test_add_func("/view/saving", test_saving_keeps_the_rest_of_the_file);
    g_test_add_func("/view/never-inward", test_zoom_down_never_zooms_in);
    g_test_add_func("/view/more", test_every_button_is_in_reach_at_any_size);
    g_test_add_func("/view/damage", test_the_changes_alone_rebuild_each_frame);
    return g_test_run();
}
