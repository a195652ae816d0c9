/* The whole viewer, without its window. */
#include "app/app.h"

#include <fontconfig/fontconfig.h>

#include "../scratch.h"
#include "windowless.h"

enum { MOST_WIDTH = 900, MOST_HEIGHT = 600, GUARD = 0xdeadbeef };

static uint64_t any_number(GRand *random)
{
    const uint64_t odd[] = {0, 1, 2, 3, UINT64_MAX, INT64_MAX, (uint64_t)INT64_MIN, 1U << 31};

    return odd[g_rand_int_range(random, 0, G_N_ELEMENTS(odd))];
}

static void save_nonsense(const char *directory, unsigned number, GRand *random)
{
    struct construction *c = construct_in_blocks(
        &(struct process_chunk){
            .pid = number, .run = number % 2 ? "a" : "b", .program = "\x1b\xff"},
        200);
    const int most_step = 1 << g_rand_int_range(random, 1, 30);
    int64_t time_ns = 0;

    for (uint32_t parent = 0; parent < 9;)
        parent = construct_name(c, parent, "\u202e%s\n\u4e16\U0001f600\xc0", "\t");
    construct_site(c, "/", 999999, "");
    construct_thread(c, 0, ROLE_INITIAL, 0, "a very long name indeed, and \xfe invalid");
    for (int records = g_rand_int_range(random, 0, 3000); records > 0; records--) {
        struct record record = {
            .time = time_ns += g_rand_int_range(random, 0, most_step),
            .argument = {any_number(random), any_number(random), any_number(random)},
            .site = g_rand_int_range(random, 0, 12),
            .kind = g_rand_int_range(random, 1, KIND_COUNT),
            .edge = g_rand_int_range(random, 0, 7) % 4,
        };

        trace_writer_add(c->writer, g_rand_int_range(random, 0, 3), record);
    }
    c->status.flags = g_rand_int_range(random, 0, 4) * STATUS_ABRUPT;
    c->status.window_end = c->status.flags & STATUS_RECORD_LIMIT ? time_ns / 2 : 0;
    scratch_save(directory, number, c, time_ns);
}

static void act(struct app *app, GRand *random)
{
    const enum command command = g_rand_int_range(random, 1, COMMAND_COUNT);

    /* The chooser would lead to whatever is in this directory. */
    g_clear_pointer(&app->scene.chooser, chooser_free);
    app_move(app, g_rand_int_range(random, 0, app->width),
             g_rand_int_range(random, app->scene.layout.toolbar.height, app->height + 9));
    switch (g_rand_int_range(random, 0, 8)) {
    case 0:
    case 1:
        app_press(app, BUTTON_MAIN, false, g_rand_int_range(random, 1, 3));
        app_release(app);
        break;
    case 2:
        app_press(app, g_rand_boolean(random), g_rand_boolean(random), 1);
        app_move(app, g_rand_int_range(random, -999, 1999), g_rand_int_range(random, -999, 1999));
        app_release(app);
        break;
    case 3:
        app_wheel(app, g_rand_double_range(random, -20, 30), g_rand_double(random), false);
        break;
    case 4:
        app_search(app, g_rand_boolean(random) ? "%s" : "unknown");
        break;
    default:
        app_command(app, command);
    }
}

static void show_frame(struct app *app, const struct fonts *fonts, uint32_t *pixels)
{
    const size_t size = (size_t)app->width * app->height;

    app_update(app, G_USEC_PER_SEC);
    pixels[size] = GUARD;
    paint_scene(&app->scene, fonts, &(struct canvas){pixels, app->width, app->scene.layout.window},
                &app->painted);
    g_assert_cmphex(pixels[size], ==, GUARD);
}

/* Painted into memory: the sanitizers are half of this test. */
static void test_any_input_on_any_trace(void)
{
    g_autofree uint32_t *pixels = g_new(uint32_t, MOST_WIDTH * MOST_HEIGHT + 1);
    struct fonts fonts;

    g_assert_true(fonts_open(&fonts, 1, NULL));
    for (guint32 seed = 0; seed < (g_test_thorough() ? 400U : 12U); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct app *app =
            app_new(preferences_default(), (struct start){{0, INT64_MAX}}, true, wake);
        char *directory = scratch_new();

        for (unsigned number = 0; number <= seed % 3; number++)
            save_nonsense(directory, number, random);
        app_resize(app, seed % 4 ? MOST_WIDTH : g_rand_int_range(random, 1, 400),
                   seed % 4 ? MOST_HEIGHT : g_rand_int_range(random, 50, 400), 1);
        app_open(app, (char *[]){directory, NULL});
        for (show_frame(app, &fonts, pixels); !app->scene.document; g_thread_yield()) {
            app_update(app, 0);
            g_assert_no_error(app->failure);
        }
        for (int step = 0; step < 80; step++) {
            const struct axis *axis = &app->scene.axis;

            act(app, random);
            show_frame(app, &fonts, pixels);
            g_assert_cmpint(axis->range.start_ns, >=, axis->extent.start_ns);
            g_assert_cmpint(axis->range.start_ns, <, axis->range.end_ns);
            g_assert_cmpint(axis->range.end_ns, <=, axis->extent.end_ns);
        }
        app_free(app);
        scratch_free(directory);
    }
    fonts_close(&fonts);
    FcFini();
}

/* The Site View has the balanced region first, since that takes longer. */
static void test_a_finding_is_framed_under_its_own_site(void)
{
    struct construction *c = construct_new(NULL);
    const uint32_t sites[] = {construct_site(c, "/a.c", 1, "f"), construct_site(c, "/a.c", 2, "f")};
    const int64_t forks_ns[] = {0, MS(500), MS(700)};
    char *directory = scratch_new();

    construct_thread(c, 0, ROLE_INITIAL, 0, NULL);
    for (int region = 0; region < 2; region++) {
        BEGIN(c, 0, forks_ns[region], KIND_FORK, sites[region], region + 1);
        for (unsigned thread = 0; thread < 2; thread++) {
            const int64_t idle_ns = region == 1 && thread == 0 ? MS(150) : 0;

            RECORD(c, thread, forks_ns[region], EDGE_BEGIN, KIND_PARALLEL, sites[region],
                   region + 1, thread, 2);
            BEGIN(c, thread, forks_ns[region + 1] - idle_ns, KIND_BARRIER, sites[region],
                  BARRIER_CLOSING);
            END(c, thread, forks_ns[region + 1], KIND_PARALLEL);
        }
        END(c, 0, forks_ns[region + 1], KIND_FORK);
    }
    scratch_save(directory, 0, c, MS(700));
    struct app *app = app_new(preferences_default(), (struct start){{0, INT64_MAX}, 1}, true, wake);
    const struct scene *scene = &app->scene;

    app_command(app, COMMAND_VIEW_SITES);
    app_open(app, (char *[]){directory, NULL});
    for (; !app->finding; g_thread_yield()) {
        app_update(app, 0);
        g_assert_no_error(app->failure);
    }
    const uint32_t site = scene_row_of(scene, &scene->worst)->content.site;

    g_assert_cmpstr(document_site_label(scene->document, site), ==, "a.c:2");

    app_command(app, COMMAND_HIGHLIGHT);
    g_assert_cmpstr(scene->message, ==, "Highlighting a.c:2");
    app_command(app, COMMAND_DETAILS);
    app_update(app, 0);
    g_autofree char *details = sheet_text(scene->sheet);

    g_assert_true(g_str_has_prefix(details, "the finding's worst instance\nSite: a.c:2\n"));
    app_free(app);
    scratch_free(directory);
}

int main(int argc, char **argv)
{
    /* A random click may save the start-up settings. */
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/app/any-input", test_any_input_on_any_trace);
    g_test_add_func("/app/finding-row", test_a_finding_is_framed_under_its_own_site);
    return g_test_run();
}
