/* The indexed picture, against one worked out slowly from what the trace was made of. */
#include "indexed.h"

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

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/zooming/every-zoom", test_every_zoom_matches_the_slow_picture);
    return g_test_run();
}
