/* The indexed picture, against one worked out slowly from what the trace was made of. */
#include "../scratch.h"
#include "analysis/report.h"
#include "indexed.h"
#include "view/legend.h"

enum { BAR_PX = 40, STRIP_PX = 6 };

static const struct row_shape SHAPE = {16, BAR_PX, STRIP_PX, 1};

struct fact {
    int64_t start_ns;
    int64_t end_ns; /* the same for a line */
    unsigned ink;
};

struct story {
    struct construction *c;
    GRand *random;
    GArray *facts;
    int64_t now_ns;
};

/* Never so briefly that a task would count as short; now and then for very long. */
static void spend(struct story *story, unsigned ink)
{
    int most_ns = g_rand_int_range(story->random, 0, 5000) == 0 ? 80000000 : 9000;
    struct fact fact = {story->now_ns, 0, ink};

    story->now_ns += g_rand_int_range(story->random, SHORT_TASK_NS, most_ns);
    fact.end_ns = story->now_ns;
    g_array_append_val(story->facts, fact);
}

static void line(struct story *story, unsigned ink)
{
    g_array_append_vals(story->facts, &(struct fact){story->now_ns, story->now_ns, ink}, 1);
}

static void tell_loop(struct story *story)
{
    BEGIN(story->c, 0, story->now_ns, KIND_LOOP, 0);
    line(story, INK_LOOP);
    for (int chunks = g_rand_int_range(story->random, 1, 40); chunks > 0; chunks--) {
        BEGIN(story->c, 0, story->now_ns, KIND_CHUNK, 0);
        line(story, INK_CHUNK);
        spend(story, STATE_PARALLEL);
    }
    END(story->c, 0, story->now_ns, KIND_LOOP);
}

static void tell_region(struct story *story)
{
    struct construction *c = story->c;

    BEGIN(c, 0, story->now_ns, KIND_PARALLEL, 0);
    tell_loop(story);
    if (g_rand_int_range(story->random, 0, 2000) == 0) {
        INSTANT(c, 0, story->now_ns, KIND_SINGLE, 0);
        line(story, INK_SINGLE);
    }
    BEGIN(c, 0, story->now_ns, KIND_CRITICAL, 0);
    spend(story, STATE_CRITICAL_WAIT);
    ACQUIRED(c, 0, story->now_ns, KIND_CRITICAL);
    spend(story, STATE_CRITICAL);
    END(c, 0, story->now_ns, KIND_CRITICAL);
    BEGIN(c, 0, story->now_ns, KIND_BARRIER, 0);
    for (int tasks = MAX(g_rand_int_range(story->random, -200, 20), 0); tasks > 0; tasks--) {
        spend(story, STATE_BARRIER);
        BEGIN(c, 0, story->now_ns, KIND_TASK, 0);
        spend(story, STATE_TASK);
        END(c, 0, story->now_ns, KIND_TASK);
    }
    END(c, 0, story->now_ns, KIND_PARALLEL);
    spend(story, INK_BLANK);
}

/* A summary one column wide can misplace a quarter of a column at most, and only next door. */
static void assert_shares(const struct columns *columns, const GArray *facts)
{
    const struct grid grid = columns->grid;
    g_autofree struct pixel_column *truth = g_new0(struct pixel_column, grid.width);

    for (guint i = 0; i < facts->len; i++) {
        const struct fact *fact = &g_array_index(facts, struct fact, i);
        double from = MAX(grid_x(grid, (double)fact->start_ns), 0);
        double to = MIN(grid_x(grid, (double)fact->end_ns), grid.width);

        for (int x = (int)MIN(from, grid.width); from < to && x < to; x++)
            truth[x].share[fact->ink] += (float)(MIN(to, x + 1) - MAX(from, x));
    }
    for (unsigned ink = STATE_PARALLEL; ink < FILL_INKS; ink++) {
        double error = 0;

        for (int x = 0; x < grid.width; x++) {
            const float drawn = columns->tracks[BAR_TRACK][x].share[ink];

            error += (double)(drawn - truth[x].share[ink]);
            g_assert_cmpfloat(fabs(error), <=, 0.51); /* one at each end of the sum */
            if (drawn > 0 && x > 0 && x + 1 < grid.width)
                g_assert_cmpfloat(
                    truth[x - 1].share[ink] + truth[x].share[ink] + truth[x + 1].share[ink], >, 0);
        }
    }
}

static void assert_lines(const struct columns *columns, const GArray *facts)
{
    const int width = columns->grid.width;
    g_autofree uint64_t *truth = g_new0(uint64_t, width + 4); /* from column -2 */

    for (guint i = 0; i < facts->len; i++) {
        const struct fact *fact = &g_array_index(facts, struct fact, i);

        if (fact->ink >= INK_LOOP)
            truth[grid_column(columns->grid, fact->start_ns, 2) + 2] |= UINT64_C(1) << fact->ink;
    }
    for (int x = 1; x < width - 1; x++) {
        const uint64_t *drawn = &columns->lines[x];

        g_assert_cmphex(truth[x + 2] & ~(drawn[-1] | drawn[0] | drawn[1]), ==, 0);
        g_assert_cmphex(drawn[0] & ~(truth[x + 1] | truth[x + 2] | truth[x + 3]), ==, 0);
    }
}

/* Each task of the story is one fact, so the wide ones must be exactly the boxes. */
static void assert_boxes(const struct columns *columns, const GArray *facts)
{
    const struct interval range = grid_range(columns->grid);
    int64_t checksum = 0;

    for (guint i = 0; i < facts->len; i++) {
        const struct fact *fact = &g_array_index(facts, struct fact, i);

        if (fact->ink == STATE_TASK &&
            (double)(fact->end_ns - fact->start_ns) >= LEAST_BOX_PX * columns->grid.step_ns &&
            interval_overlaps((struct interval){fact->start_ns, fact->end_ns}, range))
            checksum += fact->start_ns + 3 * fact->end_ns;
    }
    for (guint i = 0; i < columns->boxes->len; i++) {
        const struct wide_box *wide = &g_array_index(columns->boxes, struct wide_box, i);

        if (wide->situation.kind == KIND_TASK)
            checksum -= wide->box.start_ns + 3 * wide->box.end_ns;
    }
    g_assert_cmpint(checksum, ==, 0);
}

static void test_every_zoom_matches_the_slow_picture(void)
{
    struct story story = {construct_in_blocks(NULL, 5000), g_rand_new_with_seed(6),
                          g_array_new(FALSE, FALSE, sizeof(struct fact))};

    for (int regions = 0; regions < 18000; regions++)
        tell_region(&story);
    struct indexed *indexed = indexed_new(construct_open(story.c, story.now_ns));
    const struct row_content row = {indexed->index->lanes, NO_SITE};

    g_assert_cmpuint(row.lane->part_count, >, 1);
    for (int64_t length_ns = story.now_ns; length_ns > 1000; length_ns /= 3) {
        const double room_ns = (double)(story.now_ns - length_ns);
        const int64_t starts_ns[] = {(int64_t)(g_rand_double(story.random) * room_ns),
                                     MAX(row.lane->parts[1].range.start_ns - length_ns / 2, 0)};

        for (size_t i = 0; i < G_N_ELEMENTS(starts_ns); i++) {
            struct interval range = {starts_ns[i], starts_ns[i] + length_ns};
            struct columns *columns = columns_new(&indexed->rule, &row, grid_of(range, 500));

            assert_shares(columns, story.facts);
            assert_lines(columns, story.facts);
            assert_boxes(columns, story.facts);
            columns_free(columns);
        }
    }
    indexed_free(indexed);
    g_array_unref(story.facts);
    g_rand_free(story.random);
}

static struct image *draw(const struct indexed *indexed, uint32_t site, int bands, int64_t to_ns)
{
    return image_new(&indexed->rule, &(struct row_content){indexed->index->lanes, site, bands},
                     SHAPE, grid_of((struct interval){0, to_ns}, 1000));
}

static uint32_t pixel(const struct image *image, int x, int y)
{
    return image->pixels[y * image->grid.width + x];
}

static int count_color(const struct image *image, int top, int bottom, uint32_t color)
{
    int count = 0;

    for (int i = top * image->grid.width; i < bottom * image->grid.width; i++)
        count += image->pixels[i] == color;
    return count;
}

static uint32_t classic(unsigned ink)
{
    return theme_color(THEME_DARK, ink_color(PALETTE_CLASSIC, ink));
}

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

static uint32_t site_of(const struct indexed *indexed, const char *label)
{
    for (guint i = 0; i < indexed->rule.trace->sites->len; i++)
        if (strcmp(document_site_label(indexed->document, i), label) == 0)
            return i;
    g_assert_not_reached();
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

/* For g_free. */
static char *hues_of_names(int64_t first_ns, int64_t second_ns)
{
    struct construction *c = construct_new(NULL);
    GString *hues = g_string_new(NULL);

    BEGIN(c, 0, 0, KIND_USER, construct_name(c, 0, "fft", NULL));
    END(c, 0, first_ns, KIND_USER);
    BEGIN(c, 0, first_ns, KIND_USER, construct_name(c, 0, "input", NULL));
    struct indexed *indexed = indexed_new(construct_open(c, first_ns + second_ns));
    g_autoptr(GArray) legend = legend_new(indexed->document, &indexed->rule);

    for (const char *const *name = (const char *[]){"fft", "input", NULL}; *name; name++)
        for (guint i = 0; i < legend->len; i++)
            if (strcmp(g_array_index(legend, struct legend_entry, i).text, *name) == 0)
                g_string_append_printf(hues, "%06x",
                                       g_array_index(legend, struct legend_entry, i).color);
    indexed_free(indexed);
    return g_string_free(hues, FALSE);
}

static void test_a_name_has_its_hue_in_any_trace(void)
{
    g_autofree char *one = hues_of_names(MS(1), MS(9));
    g_autofree char *other = hues_of_names(MS(9), MS(1));

    g_assert_cmpuint(strlen(one), ==, 12);
    g_assert_cmpint(strncmp(one, one + 6, 6), !=, 0);
    g_assert_cmpstr(one, ==, other);
}

/* The edit puts the first region on the line that the second had. */
static void test_a_site_keeps_its_hue_where_an_edit_moves_it(void)
{
    const struct process_chunk processes[] = {{.pid = 1, .epoch_ns = 10, .run = "old"},
                                              {.pid = 2, .epoch_ns = MS(5000), .run = "new"}};
    char *directory = scratch_new();

    for (unsigned run = 0; run < 2; run++) {
        struct construction *c = construct_new(&processes[run]);

        BEGIN(c, 0, 0, KIND_PARALLEL, construct_site(c, "/src/a.c", 10 + 10 * run, "f"));
        END(c, 0, MS(60), KIND_PARALLEL);
        BEGIN(c, 0, MS(60), KIND_PARALLEL, construct_site(c, "/src/a.c", 20 + 10 * run, "f"));
        END(c, 0, MS(90), KIND_PARALLEL);
        scratch_save(directory, run, c, MS(100));
    }
    struct indexed *indexed = indexed_new(scratch_open(directory));
    const struct site_hues *hues = indexed->totals->hues;

    g_assert_cmpuint(site_hue(hues, 0, site_of(indexed, "a.c:10")), ==, 0);
    g_assert_cmpuint(site_hue(hues, 1, site_of(indexed, "a.c:20")), ==, 0);
    g_assert_cmpuint(site_hue(hues, 0, site_of(indexed, "a.c:20")), ==, 1);
    g_assert_cmpuint(site_hue(hues, 1, site_of(indexed, "a.c:30")), ==, 1);
    indexed_free(indexed);
    scratch_free(directory);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/picture/every-zoom", test_every_zoom_matches_the_slow_picture);
    g_test_add_func("/picture/shares-and-rare-events",
                    test_one_percent_gets_one_percent_and_rare_events_show);
    g_test_add_func("/picture/blanks-nesting-marks", test_blanks_nesting_and_marks);
    g_test_add_func("/picture/colorings", test_colorings_and_filters);
    g_test_add_func("/picture/distinct-inks", test_a_pixel_tells_its_ink);
    g_test_add_func("/picture/chart", test_chart_counts_serial_code_but_not_waits);
    g_test_add_func("/picture/short-and-long", test_short_tasks_are_lighter_and_long_ones_marked);
    g_test_add_func("/picture/short-is-too-fine", test_short_tasks_are_too_fine_for_the_report);
    g_test_add_func("/picture/outliers-by-run", test_outliers_are_judged_within_their_run);
    g_test_add_func("/picture/data-ids", test_a_data_id_belongs_to_its_own_region);
    g_test_add_func("/picture/hatching", test_the_legend_lists_the_hatching_that_is_drawn);
    g_test_add_func("/picture/holds", test_holds_end_where_the_next_begins);
    g_test_add_func("/picture/named-hues", test_a_name_has_its_hue_in_any_trace);
    g_test_add_func("/picture/moved-hues", test_a_site_keeps_its_hue_where_an_edit_moves_it);
    return g_test_run();
}
