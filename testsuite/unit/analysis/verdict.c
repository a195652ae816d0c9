#include "analysis/compare/verdict.h"

#include <glib.h>
#include <math.h>

static struct moments durations(const double *seconds, size_t count)
{
    struct moments logarithms = {0};

    for (size_t i = 0; i < count; i++)
        durations_add(&logarithms, llround(seconds[i] * 1e9));
    return logarithms;
}

#define RUNS(...)                                                                                  \
    durations((double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

static struct change change(struct moments old, struct moments new)
{
    return change_between(&old, &new);
}

static void test_student_table(void)
{
    static const double table[][2] = {{1, 12.706205},  {2, 4.302653},  {3, 3.182446},
                                      {4, 2.776445},   {10, 2.228139}, {30, 2.042272},
                                      {120, 1.979930}, {1e6, 1.959966}};

    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        g_assert_cmpfloat_with_epsilon(student_t_95(table[i][0]), table[i][1], 2e-6);
}

/* The logarithms are -1, 0, 1 and 2, 3, 4 tenths: four degrees of freedom. */
static void test_interval(void)
{
    struct change result = change(RUNS(exp(-0.1), 1, exp(0.1)), RUNS(exp(0.2), exp(0.3), exp(0.4)));
    double margin = 2.776445 * sqrt(2 * 0.01 / 3);

    g_assert_cmpint(result.verdict, ==, VERDICT_SLOWER);
    g_assert_cmpfloat_with_epsilon(result.percent, 100 * expm1(0.3), 1e-4);
    g_assert_cmpfloat_with_epsilon(result.low_percent, 100 * expm1(0.3 - margin), 1e-4);
    g_assert_cmpfloat_with_epsilon(result.high_percent, 100 * expm1(0.3 + margin), 1e-4);

    /* With all the noise on one side, the degrees of freedom are that side's. */
    result = change(RUNS(1, 1, 1, 1, 1, 1), RUNS(exp(0.2), exp(0.3), exp(0.4)));
    g_assert_cmpfloat_with_epsilon(result.low_percent, 100 * expm1(0.3 - 0.4302653 / sqrt(3)),
                                   1e-4);
}

static void test_verdicts(void)
{
    struct moments old = RUNS(1, 1.001, 0.999);

    g_assert_cmpint(change(old, RUNS(0.9, 0.901, 0.899)).verdict, ==, VERDICT_FASTER);
    g_assert_cmpint(change(old, RUNS(1.03, 1.031, 1.029)).verdict, ==, VERDICT_SLOWER);
    /* Surely slower, but by too little to matter. */
    g_assert_cmpint(change(old, RUNS(1.01, 1.011, 1.009)).verdict, ==, VERDICT_SAME);
    /* Surely slower, and perhaps by more than 2%. */
    g_assert_cmpint(change(old, RUNS(1.019, 1.02, 1.018)).verdict, ==, VERDICT_SLOWER);
    g_assert_cmpint(change(old, RUNS(0.9, 1, 1.1)).verdict, ==, VERDICT_UNDECIDED);
    g_assert_cmpint(change(RUNS(1, 1, 1), RUNS(1, 1, 1)).verdict, ==, VERDICT_SAME);
    g_assert_cmpint(change(RUNS(0, 0, 0), RUNS(1, 1, 1)).verdict, ==, VERDICT_SLOWER);
}

static void test_too_few_runs(void)
{
    struct change results[] = {change(RUNS(1, 1), RUNS(9, 9, 9)), change(RUNS(1, 1, 1), RUNS(9))};

    for (size_t i = 0; i < G_N_ELEMENTS(results); i++) {
        g_assert_cmpint(results[i].verdict, ==, VERDICT_UNDECIDED);
        g_assert_false(results[i].has_interval);
        g_assert_cmpfloat_with_epsilon(results[i].percent, 800, 1e-6);
    }
}

static double normal(GRand *random)
{
    double radius = sqrt(-2 * log(1 - g_rand_double(random)));

    return radius * cos(2 * M_PI * g_rand_double(random));
}

static double lognormal(GRand *random)
{
    return exp(0.1 * normal(random));
}

static double skewed(GRand *random)
{
    return 1 - 0.2 * log(1 - g_rand_double(random));
}

/* One run in five meets a busy machine. */
static double disturbed(GRand *random)
{
    return (g_rand_double(random) < 0.2 ? 2 : 1) * exp(0.02 * normal(random));
}

static struct moments draw(GRand *random, double (*seconds)(GRand *), unsigned runs, double factor)
{
    struct moments logarithms = {0};

    for (unsigned i = 0; i < runs; i++)
        durations_add(&logarithms, llround(1e9 * factor * seconds(random)));
    return logarithms;
}

enum { TRIALS = 4000 };

static double share_called_different(double (*seconds)(GRand *), unsigned runs, double factor)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(runs);
    unsigned different = 0;

    for (int i = 0; i < TRIALS; i++) {
        struct moments old = draw(random, seconds, runs, 1);
        enum verdict verdict = change(old, draw(random, seconds, runs, factor)).verdict;

        different += verdict == VERDICT_FASTER || verdict == VERDICT_SLOWER;
    }
    return (double)different / TRIALS;
}

static void test_false_alarms(void)
{
    double (*const distributions[])(GRand *) = {lognormal, skewed, disturbed};
    const double allowed = 0.05 + 2 * sqrt(0.05 * 0.95 / TRIALS);

    for (size_t i = 0; i < G_N_ELEMENTS(distributions); i++) {
        for (unsigned runs = 3; runs <= 20; runs = 2 * runs - 1) {
            double share = share_called_different(distributions[i], runs, 1);

            g_test_message("distribution %zu, %u runs: %.2f%%", i, runs, 100 * share);
            g_assert_cmpfloat(share, <=, allowed);
        }
    }
}

/* An interval that was merely wide would pass the test above. */
static void test_power(void)
{
    g_assert_cmpfloat(share_called_different(lognormal, 20, 1), >, 0.04);
    g_assert_cmpfloat(share_called_different(lognormal, 5, 1.3), >, 0.9);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/verdict/student-table", test_student_table);
    g_test_add_func("/verdict/interval", test_interval);
    g_test_add_func("/verdict/verdicts", test_verdicts);
    g_test_add_func("/verdict/too-few-runs", test_too_few_runs);
    g_test_add_func("/verdict/false-alarms", test_false_alarms);
    g_test_add_func("/verdict/power", test_power);
    return g_test_run();
}
