/* The colours of a lane's pixels. */
#include "pixels.h"
#include "view/legend.h"

static void test_one_percent_gets_one_percent_and_rare_events_show(void)
{
    struct construction *c = construct_new(NULL);

    BEGIN(c, 0, 0, KIND_PARALLEL, 0);
    for (int64_t at = 0; at < MS(1000); at += US(10)) {
        INSTANT(c, 0, at, KIND_CHUNK, 0);
        if (at == US(300500))
            INSTANT(c, 0, at, KIND_SINGLE, 0);
        if (at == US(700500)) {
            BEGIN(c, 0, at, KIND_CRITICAL, 0);
            ACQUIRED(c, 0, at, KIND_CRITICAL);
            END(c, 0, at + 20, KIND_CRITICAL);
        }
        BEGIN(c, 0, at + 9900, KIND_BARRIER, 0);
        END(c, 0, at + 10000, KIND_BARRIER);
    }
    struct indexed *indexed = indexed_new(construct_open(c, MS(1000)));
    struct image *image = draw(indexed, NO_SITE, 0, MS(1000));
    const double white = classic(STATE_PARALLEL) >> 8 & 0xff;
    const double red = classic(STATE_BARRIER) >> 8 & 0xff;
    double redness = 0;

    for (int y = 0; y < BAR_PX; y++)
        for (int x = 0; x < 200; x++)
            redness += (white - (pixel(image, x, y) >> 8 & 0xff)) / (white - red);
    g_assert_cmpfloat_with_epsilon(redness / (200 * BAR_PX), 0.01, 0.0002);
    g_assert_cmpint(count_color(image, 0, BAR_PX, classic(INK_CHUNK)), ==, 0);
    g_assert_cmpint(count_color(image, BAR_PX, image->height, classic(INK_CHUNK)), >, 1000);
    g_assert_cmpint(count_color(image, 0, BAR_PX, classic(INK_SINGLE)), ==, BAR_PX);
    g_assert_cmpint(count_color(image, BAR_PX, image->height, classic(STATE_CRITICAL)), >=,
                    STRIP_PX);
    image_unref(image);
    indexed_free(indexed);
}

/* Serial until 10 ms, a region with a task in its barrier until 60, then one that never ends. */
static struct indexed *small_trace(uint32_t *first, uint32_t *named)
{
    struct construction *c = construct_new(NULL);
    const uint32_t second = construct_site(c, "/src/a.c", 20, "f");

    *first = construct_site(c, "/src/a.c", 10, "f");
    *named = construct_name(c, 0, "phase", NULL);
    construct_thread(c, 0, ROLE_INITIAL, 0, NULL);
    INSTANT(c, 0, 0, KIND_CPU, 0, 3);
    BEGIN(c, 0, MS(2), KIND_FLUSH, 0);
    END(c, 0, MS(4), KIND_FLUSH);
    BEGIN(c, 0, MS(5), KIND_USER, *named, 17, 1);
    BEGIN(c, 0, MS(8), KIND_FORK, *first, 1);
    BEGIN(c, 0, MS(10), KIND_PARALLEL, *first);
    INSTANT(c, 0, MS(20), KIND_SCHED_STATS, 0, 5000, 5000);
    BEGIN(c, 0, MS(20), KIND_BARRIER, *first);
    BEGIN(c, 0, MS(30), KIND_TASK, *first, 1);
    END(c, 0, MS(50), KIND_TASK);
    END(c, 0, MS(60), KIND_FORK);
    END(c, 0, MS(65), KIND_USER);
    BEGIN(c, 0, MS(70), KIND_PARALLEL, second);
    trace_writer_describe(c->writer, &(struct metadata){CHUNK_PAUSE, .pause = {MS(80), MS(85)}});
    c->status.flags = STATUS_ABRUPT;
    return indexed_new(construct_open(c, MS(100)));
}

static void test_blanks_nesting_and_marks(void)
{
    uint32_t first, named;
    struct indexed *indexed = small_trace(&first, &named);
    struct image *image = draw(indexed, NO_SITE, 0, MS(100));
    int hatched = 0;

    for (int x = 0; x < 99; x++)
        g_assert_cmphex(pixel(image, x, BAR_PX - 1), ==, classic(x < 80 ? INK_BLANK : STATE_FORK));
    g_assert_cmphex(pixel(image, 250, 0), ==, classic(STATE_BARRIER));
    g_assert_cmphex(pixel(image, 400, 0), ==, classic(STATE_BARRIER));
    g_assert_cmphex(pixel(image, 400, BAR_PX / 2), ==, classic(STATE_TASK));
    g_assert_cmphex(pixel(image, 620, BAR_PX - 1), ==, classic(INK_BLANK));
    g_assert_cmphex(pixel(image, 820, BAR_PX - 1), ==, classic(INK_BLANK));
    g_assert_cmphex(pixel(image, 900, BAR_PX - 1), ==, classic(STATE_PARALLEL));
    g_assert_cmphex(pixel(image, 999, BAR_PX / 2), ==, COLOR_UNFINISHED);
    for (int x = 120; x < 180; x++)
        hatched += pixel(image, x, 9) != classic(STATE_PARALLEL);
    g_assert_cmpint(hatched, ==, 10);
    image_unref(image);
    indexed_free(indexed);
}

static void assert_colors(const struct indexed *indexed, uint32_t site, unsigned band,
                          unsigned task, unsigned last)
{
    struct image *image = draw(indexed, site, 1, MS(100));

    g_assert_cmphex(pixel(image, 400, 5), ==, classic(band));
    g_assert_cmphex(pixel(image, 400, 40), ==, classic(task));
    g_assert_cmphex(pixel(image, 750, 40), ==, classic(last));
    image_unref(image);
}

static void test_colorings_and_filters(void)
{
    uint32_t first, named;
    struct indexed *indexed = small_trace(&first, &named);
    struct color_rule *rule = &indexed->rule;
    uint8_t focused[8] = {0};

    first = site_of(indexed, "a.c:10");
    named = site_of(indexed, "phase");
    const unsigned band = color_rule_site_ink(rule, 0, named);
    assert_colors(indexed, NO_SITE, band, STATE_TASK, STATE_PARALLEL);
    assert_colors(indexed, named, band, STATE_TASK, INK_BLANK);
    assert_colors(indexed, site_of(indexed, "a.c:20"), INK_BLANK, INK_BLANK, STATE_PARALLEL);
    rule->coloring = COLOR_BY_SITE;
    assert_colors(indexed, named, band, color_rule_site_ink(rule, 0, first), INK_BLANK);
    rule->coloring = COLOR_BY_CORE;
    assert_colors(indexed, NO_SITE, INK_HUE + 3, INK_HUE + 3, INK_HUE + 3);
    rule->coloring = COLOR_BY_DATA;
    assert_colors(indexed, NO_SITE, INK_HUE + 7, INK_HUE + 7, INK_PLAIN);

    focused[first] = true;
    *rule = (struct color_rule){rule->trace, rule->totals, .focus = FOCUS_HIGHLIGHT,
                                .focused = g_bytes_new(focused, sizeof focused)};
    assert_colors(indexed, NO_SITE, INK_DIMMED, STATE_TASK, INK_DIMMED);
    rule->focus = FOCUS_ONLY;
    assert_colors(indexed, NO_SITE, INK_BLANK, STATE_TASK, INK_BLANK);
    g_bytes_unref(rule->focused);
    indexed_free(indexed);
}

static void test_a_pixel_tells_its_ink(void)
{
    for (enum palette palette = PALETTE_CLASSIC; palette <= PALETTE_COLOR_BLIND; palette++)
        for (unsigned ink = FIRST_VISIBLE_INK; ink < INK_COUNT; ink++)
            for (unsigned other = 0; other < ink; other++)
                g_assert_cmphex(ink_color(palette, ink), !=, ink_color(palette, other));
}

static void test_chart_counts_serial_code_but_not_waits(void)
{
    uint32_t first, named;
    struct indexed *indexed = small_trace(&first, &named);
    const float expected[] = {0.6F, 0.5F, 0, 1, 1, 0, 1, 1, 1, 1};
    float working[10] = {0};

    columns_add_work(indexed->index->lanes, grid_of((struct interval){0, MS(100)}, 10), false,
                     working);
    for (int x = 0; x < 10; x++)
        g_assert_cmpfloat_with_epsilon(working[x], expected[x], 0.001F);
    indexed_free(indexed);
}

static void test_a_data_id_belongs_to_its_own_region(void)
{
    struct construction *c = construct_new(NULL);
    const uint32_t all = construct_name(c, 0, "all", NULL);
    const uint32_t step = construct_name(c, all, "step", NULL);
    const uint32_t inner = construct_name(c, step, "inner", NULL);

    BEGIN(c, 0, 0, KIND_USER, all);
    BEGIN(c, 0, MS(10), KIND_USER, step, 20, true);
    BEGIN(c, 0, MS(40), KIND_USER, inner);
    for (int level = 0; level < 3; level++)
        END(c, 0, MS(70 + 10 * level), KIND_USER);
    struct indexed *indexed = indexed_new(construct_open(c, MS(100)));

    indexed->rule.coloring = COLOR_BY_DATA;
    struct image *image = draw(indexed, NO_SITE, 3, MS(100));

    for (guint i = 0; i < image->labels->len; i++) {
        const struct label *label = &g_array_index(image->labels, struct label, i);

        g_assert_cmpint(label->has_data, ==, label->site == site_of(indexed, "step"));
    }
    g_assert_cmpuint(image->labels->len, ==, 3);
    g_assert_cmphex(pixel(image, 500, 5), ==, classic(INK_PLAIN));
    g_assert_cmphex(pixel(image, 500, SHAPE.band_px + 5), ==, classic(INK_HUE));
    image_unref(image);
    indexed_free(indexed);
}

static void assert_hatching(enum kind kind, const char *expected)
{
    struct construction *c = construct_new(NULL);

    BEGIN(c, 0, MS(1), kind, 0);
    INSTANT(c, 0, MS(9), KIND_SCHED_STATS, 0, 4000, 4000);
    struct indexed *indexed = indexed_new(construct_open(c, MS(10)));
    g_autoptr(GArray) legend = legend_new(indexed->document, &indexed->rule);
    g_autoptr(GString) listed = g_string_new(NULL);

    for (guint i = 0; i < legend->len; i++)
        if (strstr(g_array_index(legend, struct legend_entry, i).text, "preempted"))
            g_string_append(listed, g_array_index(legend, struct legend_entry, i).text);
    g_assert_cmpstr(listed->str, ==, expected);
    indexed_free(indexed);
}

static void test_the_legend_lists_the_hatching_that_is_drawn(void)
{
    assert_hatching(KIND_PARALLEL, "preempted");
    assert_hatching(KIND_BARRIER, "preempted wait");
    assert_hatching(KIND_MASKED, "");
    assert_hatching(KIND_USER, "preempted");
}

static void test_holds_end_where_the_next_begins(void)
{
    struct construction *c = construct_new(NULL);

    for (unsigned thread = 0; thread < 2; thread++) {
        BEGIN(c, thread, MS(10), KIND_CRITICAL, 0, 7);
        ACQUIRED(c, thread, thread ? MS(30) : MS(10), KIND_CRITICAL);
        END(c, thread, MS(60), KIND_CRITICAL);
    }
    struct indexed *indexed = indexed_new(construct_open(c, MS(100)));

    index_settle_holds(indexed->index, indexed->index->lanes->lane->process, &(gint){0});
    struct image *image = draw(indexed, NO_SITE, 0, MS(100));
    g_assert_cmpint(count_color(image, 20, 21, classic(STATE_CRITICAL)), ==, 200);
    image_unref(image);
    indexed_free(indexed);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/picture/shares-and-rare-events",
                    test_one_percent_gets_one_percent_and_rare_events_show);
    g_test_add_func("/picture/blanks-nesting-marks", test_blanks_nesting_and_marks);
    g_test_add_func("/picture/colorings", test_colorings_and_filters);
    g_test_add_func("/picture/distinct-inks", test_a_pixel_tells_its_ink);
    g_test_add_func("/picture/chart", test_chart_counts_serial_code_but_not_waits);
    g_test_add_func("/picture/data-ids", test_a_data_id_belongs_to_its_own_region);
    g_test_add_func("/picture/hatching", test_the_legend_lists_the_hatching_that_is_drawn);
    g_test_add_func("/picture/holds", test_holds_end_where_the_next_begins);
    return g_test_run();
}
