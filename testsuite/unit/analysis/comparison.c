#include "analysis/compare/comparison.h"

#include <math.h>

#include "../scratch.h"

/* Serial code for 10 ms, then a region in which the first thread has `extra_ns` more work. */
struct recipe {
    unsigned threads;
    unsigned line;
    int64_t work_ns; /* of each thread */
    int64_t extra_ns;
    uint64_t status;
    const char *region; /* a named region around the serial code */
    const char *command;
    struct attribute_chunk attributes[2];
    enum { ALL_IN_REGION, STATIC_LOOP, DYNAMIC_LOOP } gcc_loop; /* two lines into the region */
};

static void add_member(struct construction *c, unsigned thread, uint32_t site, uint32_t loop,
                       struct recipe recipe)
{
    int64_t join_ns = MS(10) + recipe.work_ns + recipe.extra_ns;
    int64_t done_ns = thread ? MS(10) + recipe.work_ns : join_ns;

    RECORD(c, thread, MS(10), EDGE_BEGIN, KIND_PARALLEL, site, 1, thread, recipe.threads);
    if (recipe.gcc_loop == DYNAMIC_LOOP) {
        BEGIN(c, thread, MS(12), KIND_LOOP, loop, 2, SCHEDULE_DYNAMIC);
        BEGIN(c, thread, MS(12), KIND_CHUNK, 0, thread, 1);
        END(c, thread, done_ns, KIND_LOOP);
    }
    if (recipe.gcc_loop) {
        BEGIN(c, thread, done_ns, KIND_BARRIER, loop);
        END(c, thread, join_ns, KIND_BARRIER);
        done_ns = join_ns;
    }
    BEGIN(c, thread, done_ns, KIND_BARRIER, site, BARRIER_CLOSING);
    END(c, thread, join_ns, KIND_PARALLEL);
}

static void describe(struct construction *c, struct attribute_chunk attribute)
{
    if (attribute.key)
        trace_writer_describe(c->writer,
                              &(struct metadata){CHUNK_ATTRIBUTE, .attribute = attribute});
}

static void add_run(const char *directory, unsigned number, struct recipe recipe)
{
    g_autofree char *id = g_strdup_printf("run %u", number);
    struct construction *c = construct_new(&(struct process_chunk){
        .epoch_ns = MS(1000) * number, .run = id, .command = recipe.command});
    uint32_t site = construct_site(c, "/src/a.c", recipe.line, "solve");
    uint32_t loop = construct_site(c, "/src/a.c", recipe.line + 2, "solve");
    int64_t join_ns = MS(10) + recipe.work_ns + recipe.extra_ns;

    describe(c, recipe.attributes[0]);
    describe(c, recipe.attributes[1]);
    describe(c, (struct attribute_chunk){recipe.gcc_loop ? ATTRIBUTE_CAPABILITIES : NULL, ""});
    construct_thread(c, 0, ROLE_INITIAL, 0, NULL);
    if (recipe.region) {
        BEGIN(c, 0, 0, KIND_USER, construct_name(c, 0, recipe.region, NULL));
        END(c, 0, MS(9), KIND_USER);
    }
    BEGIN(c, 0, MS(10), KIND_FORK, site, 1);
    for (unsigned thread = 0; thread < recipe.threads; thread++)
        add_member(c, thread, site, loop, recipe);
    END(c, 0, join_ns, KIND_FORK);
    c->status.flags = recipe.status;
    scratch_save(directory, number, c, join_ns);
}

struct study {
    char *directories[2];
    struct trace *traces[2];
    struct comparison *comparison;
    unsigned runs;
};

enum { OLD, NEW };

static struct study study_new(void)
{
    return (struct study){{scratch_new(), scratch_new()}};
}

static void study_add(struct study *study, int side, unsigned runs, struct recipe recipe)
{
    while (runs-- > 0)
        add_run(study->directories[side], ++study->runs, recipe);
}

static const struct comparison *study_compare(struct study *study)
{
    for (int side = OLD; side <= NEW; side++)
        study->traces[side] = scratch_open(study->directories[side]);
    study->comparison = comparison_new(study->traces[OLD], study->traces[NEW], NULL);
    g_assert_nonnull(study->comparison);
    return study->comparison;
}

static void study_free(struct study *study)
{
    comparison_free(study->comparison);
    for (int side = OLD; side <= NEW; side++) {
        g_clear_pointer(&study->traces[side], trace_free);
        scratch_free(study->directories[side]);
    }
}

static struct pair pair_at_line(const struct comparison *comparison, unsigned line)
{
    for (unsigned i = 0; i < comparison->sites->len; i++)
        if (pair_subject(g_array_index(comparison->sites, struct pair, i))->site->line == line)
            return g_array_index(comparison->sites, struct pair, i);
    g_assert_not_reached();
}

static void assert_difference(struct difference difference, double old_ms, double new_ms)
{
    g_assert_cmpfloat_with_epsilon(difference.old_ns, old_ms * 1e6, 0.5);
    g_assert_cmpfloat_with_epsilon(difference.new_ns, new_ms * 1e6, 0.5);
}

static void test_imbalance_is_fixed(void)
{
    struct study study = study_new();

    study_add(&study, OLD, 3, (struct recipe){2, 10, MS(20), MS(40)});
    study_add(&study, NEW, 3, (struct recipe){2, 25, MS(40)});

    const struct comparison *comparison = study_compare(&study);
    struct pair program = comparison_program(comparison);
    struct pair site = pair_at_line(comparison, 25);

    g_assert_cmpint(comparison->change.verdict, ==, VERDICT_FASTER);
    g_assert_cmpfloat_with_epsilon(comparison->change.percent, 100 * (50.0 / 70 - 1), 1e-9);
    assert_difference(pair_difference(comparison, program, ALL_CLASSES), 70, 50);
    assert_difference(pair_difference(comparison, program, CLASS_WORK), 45, 45);
    assert_difference(pair_difference(comparison, site, CLASS_IMBALANCE), 20, 0);
    assert_difference(pair_difference(comparison, site, ALL_CLASSES), 60, 40);
    assert_difference(pair_difference(comparison, pair_at_line(comparison, 0), ALL_CLASSES), 10,
                      10);
    g_assert_cmpuint(site.old->candidate.site->line, ==, 10);
    g_assert_cmpint(pair_main_class(comparison, site), ==, CLASS_IMBALANCE);
    g_assert_false(comparison_scales(comparison));
    g_assert_cmpuint(run_set_size(comparison->new), ==, 3);
    study_free(&study);
}

static void test_two_runs_of_one_trace(void)
{
    struct study study = study_new();

    study_add(&study, OLD, 1, (struct recipe){2, 10, MS(20), MS(40)});
    study_add(&study, OLD, 1, (struct recipe){2, 25, MS(40)});
    struct trace *trace = study.traces[OLD] = scratch_open(study.directories[OLD]);
    study.comparison = comparison_of_runs(trace_run(trace, 0), trace_run(trace, 1), NULL);

    const struct pair pair = pair_at_line(study.comparison, 25);
    g_assert_cmpuint(pair.old->candidate.site->line, ==, 10);
    assert_difference(pair_difference(study.comparison, pair, ALL_CLASSES), 60, 40);
    study_free(&study);
}

static void test_more_threads(void)
{
    struct study study = study_new();

    study_add(&study, OLD, 1, (struct recipe){2, 10, MS(90)});
    study_add(&study, NEW, 1, (struct recipe){8, 10, MS(30)});

    const struct comparison *comparison = study_compare(&study);
    struct scaling whole = comparison_scaling(comparison);
    struct scaling site = pair_scaling(comparison, pair_at_line(comparison, 10));

    g_assert_true(comparison_scales(comparison));
    g_assert_cmpfloat_with_epsilon(whole.speedup, 2.5, 1e-9);
    g_assert_cmpfloat_with_epsilon(whole.efficiency, 0.625, 1e-9);
    g_assert_cmpfloat_with_epsilon(whole.work_growth, 250.0 / 190, 1e-9);
    g_assert_cmpfloat_with_epsilon(site.speedup, 3, 1e-9);
    g_assert_cmpfloat_with_epsilon(site.efficiency, 0.75, 1e-9);
    g_assert_cmpfloat_with_epsilon(site.work_growth, 240.0 / 180, 1e-9);
    study_free(&study);
}

static void test_region_that_some_runs_skip(void)
{
    struct study study = study_new();

    for (int i = 0; i < 3; i++) {
        study_add(&study, OLD, 1, (struct recipe){1, 10, .region = i == 1 ? "restart" : NULL});
        study_add(&study, NEW, 1, (struct recipe){1, 10, .region = "restart"});
    }
    const struct comparison *comparison = study_compare(&study);
    struct difference difference = pair_difference(
        comparison, g_array_index(comparison->regions, struct pair, 0), ALL_CLASSES);

    assert_difference(difference, 3, 9);
    g_assert_cmpfloat_with_epsilon(difference.margin_ns, 4.302653 * 3e6, 10);
    study_free(&study);
}

static void test_crashed_runs(void)
{
    struct study study = study_new();

    study_add(&study, OLD, 3, (struct recipe){2, 10, MS(50)});
    study_add(&study, NEW, 3, (struct recipe){2, 10, MS(50)});
    study_add(&study, NEW, 2, (struct recipe){2, 10, MS(1), .status = STATUS_ABRUPT});
    g_assert_cmpint(study_compare(&study)->change.verdict, ==, VERDICT_SAME);
    g_assert_cmpuint(study.comparison->new->selection.failed->len, ==, 2);
    study_free(&study);

    /* A program that always exits inside a region can still be compared. */
    study = study_new();
    study_add(&study, OLD, 3, (struct recipe){2, 10, MS(50), .status = STATUS_ABRUPT});
    study_add(&study, NEW, 3, (struct recipe){2, 10, MS(20), .status = STATUS_ABRUPT});
    g_assert_cmpint(study_compare(&study)->change.verdict, ==, VERDICT_FASTER);
    study_free(&study);
}

static void test_runs_that_gave_up(void)
{
    static const struct attribute_chunk failures[] = {{ATTRIBUTE_EXIT, "status 1"},
                                                      {ATTRIBUTE_LAUNCH_EXIT, "signal 15"}};

    for (size_t i = 0; i < G_N_ELEMENTS(failures); i++) {
        struct study study = study_new();

        study_add(&study, OLD, 3, (struct recipe){2, 10, MS(50)});
        study_add(&study, NEW, 2,
                  (struct recipe){2, 10, MS(50), .attributes = {{"exit", "status 0"}}});
        study_add(&study, NEW, 9, (struct recipe){2, 10, MS(5), .attributes = {failures[i]}});
        g_assert_false(study_compare(&study)->change.has_interval);
        g_assert_cmpuint(run_set_size(study.comparison->new), ==, 2);
        study_free(&study);
    }
}

static void test_program_that_never_succeeds(void)
{
    struct study study = study_new();

    study_add(&study, OLD, 1, (struct recipe){2, 10, MS(5), .attributes = {{"exit", "status 1"}}});
    for (int side = OLD; side <= NEW; side++)
        study_add(&study, side, 3,
                  (struct recipe){2, 10, MS(50), .attributes = {{"exit", "status 3"}}});
    g_assert_cmpint(study_compare(&study)->change.verdict, ==, VERDICT_SAME);
    g_assert_cmpint(study.comparison->usual.failure.number, ==, 3);
    study_free(&study);
}

static void test_only_the_newest_group_counts(void)
{
    static const struct {
        enum unlikeness reason;
        struct recipe earlier;
        struct recipe later;
    } cases[] = {
        {UNLIKE_BUILD, {2, .attributes = {{"build", "a"}}}, {2, .attributes = {{"build", "b"}}}},
        {UNLIKE_BUILD,
         {2, .attributes = {{"launch-scripts", "a"}}},
         {2, .attributes = {{"launch-scripts", "b"}}}},
        {UNLIKE_COMMAND, {2, .command = "app 1"}, {2, .command = "app 2"}},
        {UNLIKE_COMMAND,
         {2, .attributes = {{"launch", "a"}}},
         {2, .attributes = {{"launch", "b"}}}},
        {UNLIKE_COMMAND,
         {2, .command = "app 1", .attributes = {{"launch", "a"}}},
         {2, .command = "app 2", .attributes = {{"launch", "a"}}}},
        {UNLIKE_NAME, {2, .attributes = {{"name", "a"}}}, {2, .attributes = {{"name", "b"}}}},
        {UNLIKE_THREADS, {4}, {2}},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct study study = study_new();
        struct recipe earlier = cases[i].earlier;
        struct recipe later = cases[i].later;

        earlier.line = later.line = 10;
        earlier.work_ns = MS(90);
        later.work_ns = MS(140);
        study_add(&study, OLD, 3, earlier);
        study_add(&study, NEW, 4, earlier);
        study_add(&study, NEW, 3, later);
        g_assert_cmpfloat_with_epsilon(study_compare(&study)->change.low_percent, 50, 1e-6);
        g_assert_cmpuint(study.comparison->new->selection.unlike[cases[i].reason], ==, 4);
        assert_difference(
            pair_difference(study.comparison, pair_at_line(study.comparison, 10), CLASS_WORK), 90,
            140);
        study_free(&study);
    }
}

static void test_new_build_that_fails(void)
{
    struct study study = study_new();

    for (int side = OLD; side <= NEW; side++)
        study_add(&study, side, 3, (struct recipe){2, 10, MS(50), .attributes = {{"build", "a"}}});
    study_add(&study, NEW, 1,
              (struct recipe){2, 10, MS(5), .attributes = {{"build", "b"}, {"exit", "status 1"}}});
    g_assert_false(study_compare(&study)->change.has_interval);
    g_assert_false(study.comparison->new->selection.whole);
    study_free(&study);
}

static void test_script_with_temporary_names(void)
{
    struct study study = study_new();

    for (int run = 0; run < 6; run++) {
        g_autofree char *command = g_strdup_printf("app /tmp/%d", run);

        study_add(
            &study, run % 2, 1,
            (struct recipe){2, 10, MS(50), .command = command, .attributes = {{"launch", "./go"}}});
    }
    g_assert_cmpint(study_compare(&study)->change.verdict, ==, VERDICT_SAME);
    g_assert_true(study.comparison->new->selection.commands_vary);
    study_free(&study);
}

static void test_gcc_loop_is_given_a_schedule(void)
{
    for (int scheduled = OLD; scheduled <= NEW; scheduled++) {
        struct study study = study_new();

        study_add(&study, !scheduled, 1,
                  (struct recipe){2, 10, MS(20), MS(40), .gcc_loop = STATIC_LOOP});
        study_add(&study, scheduled, 1, (struct recipe){2, 10, MS(40), .gcc_loop = DYNAMIC_LOOP});

        const struct comparison *comparison = study_compare(&study);
        assert_difference(pair_difference(comparison, pair_at_line(comparison, 10), ALL_CLASSES),
                          40, 40);
        assert_difference(pair_difference(comparison, pair_at_line(comparison, 12), ALL_CLASSES),
                          scheduled == NEW ? 20 : 0, scheduled == NEW ? 0 : 20);
        g_assert_cmpuint(comparison->sites->len, ==, 3);
        g_assert_true(comparison->hides_loop_work);
        study_free(&study);
    }
}

/* From the files to the verdict; verdict.c has the same with many more trials. */
static void test_false_alarms(void)
{
    enum { TRIALS = 300, RUNS = 5 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned different = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        struct study study = study_new();

        for (int run = 0; run < 2 * RUNS; run++)
            study_add(&study, run % 2, 1,
                      (struct recipe){2, 10, MS(100), MS(-20 * log(1 - g_rand_double(random)))});
        enum verdict verdict = study_compare(&study)->change.verdict;

        different += verdict == VERDICT_FASTER || verdict == VERDICT_SLOWER;
        study_free(&study);
    }
    g_test_message("%u of %d called different", different, TRIALS);
    g_assert_cmpuint(different, >, 0);
    g_assert_cmpuint(different, <=, TRIALS / 20);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/comparison/imbalance-is-fixed", test_imbalance_is_fixed);
    g_test_add_func("/comparison/two-runs-of-one-trace", test_two_runs_of_one_trace);
    g_test_add_func("/comparison/more-threads", test_more_threads);
    g_test_add_func("/comparison/region-that-some-runs-skip", test_region_that_some_runs_skip);
    g_test_add_func("/comparison/crashed-runs", test_crashed_runs);
    g_test_add_func("/comparison/runs-that-gave-up", test_runs_that_gave_up);
    g_test_add_func("/comparison/program-that-never-succeeds", test_program_that_never_succeeds);
    g_test_add_func("/comparison/only-the-newest-group-counts", test_only_the_newest_group_counts);
    g_test_add_func("/comparison/new-build-that-fails", test_new_build_that_fails);
    g_test_add_func("/comparison/script-with-temporary-names", test_script_with_temporary_names);
    g_test_add_func("/comparison/gcc-loop-is-given-a-schedule", test_gcc_loop_is_given_a_schedule);
    g_test_add_func("/comparison/false-alarms", test_false_alarms);
    return g_test_run();
}
