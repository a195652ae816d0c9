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
};

static void add_run(const char *directory, unsigned number, struct recipe recipe)
{
    g_autofree char *id = g_strdup_printf("run %u", number);
    struct construction *c =
        construct_new(&(struct process_chunk){.epoch_ns = MS(1000) * number, .run = id});
    uint32_t site = construct_site(c, "/src/a.c", recipe.line, "solve");
    int64_t join_ns = MS(10) + recipe.work_ns + recipe.extra_ns;

    construct_thread(c, 0, ROLE_INITIAL, 0, NULL);
    if (recipe.region) {
        BEGIN(c, 0, 0, KIND_USER, construct_name(c, 0, recipe.region, NULL));
        END(c, 0, MS(9), KIND_USER);
    }
    BEGIN(c, 0, MS(10), KIND_FORK, site, 1);
    for (unsigned thread = 0; thread < recipe.threads; thread++) {
        RECORD(c, thread, MS(10), EDGE_BEGIN, KIND_PARALLEL, site, 1, thread, recipe.threads);
        BEGIN(c, thread, thread ? MS(10) + recipe.work_ns : join_ns, KIND_BARRIER, site,
              BARRIER_CLOSING);
        END(c, thread, join_ns, KIND_PARALLEL);
    }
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
    study->comparison = comparison_new(study->traces[OLD], study->traces[NEW]);
    g_assert_true(comparison_measure(study->comparison, NULL));
    return study->comparison;
}

static void study_free(struct study *study)
{
    comparison_free(study->comparison);
    for (int side = OLD; side <= NEW; side++) {
        trace_free(study->traces[side]);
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
    g_assert_cmpuint(comparison->notes->len, ==, 0);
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
    g_assert_cmpuint(study.comparison->notes->len, ==, 2);
    study_free(&study);

    /* A program that always exits inside a region can still be compared. */
    study = study_new();
    study_add(&study, OLD, 3, (struct recipe){2, 10, MS(50), .status = STATUS_ABRUPT});
    study_add(&study, NEW, 3, (struct recipe){2, 10, MS(20), .status = STATUS_ABRUPT});
    g_assert_cmpint(study_compare(&study)->change.verdict, ==, VERDICT_FASTER);
    study_free(&study);
}

static void test_mixed_experiments(void)
{
    struct study study = study_new();

    study_add(&study, OLD, 1, (struct recipe){2, 10, MS(50)});
    study_add(&study, NEW, 1, (struct recipe){2, 10, MS(50)});
    study_add(&study, NEW, 1, (struct recipe){4, 10, MS(25)});
    g_assert_false(study_compare(&study)->old->mixed);
    g_assert_true(study.comparison->new->mixed);
    study_free(&study);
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
    g_test_add_func("/comparison/more-threads", test_more_threads);
    g_test_add_func("/comparison/region-that-some-runs-skip", test_region_that_some_runs_skip);
    g_test_add_func("/comparison/crashed-runs", test_crashed_runs);
    g_test_add_func("/comparison/mixed-experiments", test_mixed_experiments);
    g_test_add_func("/comparison/false-alarms", test_false_alarms);
    return g_test_run();
}
