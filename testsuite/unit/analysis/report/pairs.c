#include "pairs.h"

#include "../../thinning.h"

struct scene long_scene(void)
{
    struct scene scene = {
        construct_in_blocks(&(struct process_chunk){.flags = PROCESS_SCHEDULER}, 1024), 2};

    construct_thread(scene.c, 0, ROLE_INITIAL, 0, NULL);
    return scene;
}

double loops(struct scene *scene, double at, unsigned line, int count, double first, double second,
             double serial)
{
    const uint32_t site = scene_line(scene, line);

    for (int i = 0; i < count; i++)
        at = parallel_loop(scene, at, site, first, second) + serial;
    return at;
}

void report_on(struct pair *pair, double from, double to)
{
    const struct report_options options = {AT(from), AT(to)};

    report_free(pair->whole);
    report_free(pair->estimate);
    pair->whole = report_new(trace_newest_run(pair->traces[0]), &options, NULL);
    pair->estimate = report_new(trace_newest_run(pair->traces[1]), &options, NULL);
    assert_exact_sum(pair->estimate);
    g_assert_cmpint(pair->estimate->covered_ns, ==, pair->whole->covered_ns);
}

struct pair pair_of(struct scene *scene, double end)
{
    g_autoptr(GBytes) whole = construct_bytes(scene->c, AT(end));
    g_autoptr(GBytes) thinned = thinned_bytes(whole, PIECE_RECORDS, SPACING_MS * 1e6);
    struct pair pair = {
        {trace_open_bytes("whole", whole, NULL), trace_open_bytes("thinned", thinned, NULL)}};

    pair.thinned = run_process(trace_newest_run(pair.traces[1]), 0);
    report_on(&pair, 0, end);
    g_assert_cmpint(pair.estimate->timeline_ns, <, pair.estimate->covered_ns / 10 * 7);
    return pair;
}

void pair_clear(struct pair *pair)
{
    g_auto(GStrv) warnings = trace_take_warnings(pair->traces[1]);

    g_assert_null(warnings[0]);
    report_free(pair->whole);
    report_free(pair->estimate);
    trace_free(pair->traces[0]);
    trace_free(pair->traces[1]);
}

void assert_agreement(const struct pair *pair, unsigned findings)
{
    for (int side = 0; side < 2; side++) {
        const struct report *report = side ? pair->estimate : pair->whole;

        for (unsigned i = 0; i < report->findings->len; i++)
            g_test_message("%s: %s gains %.1f ms", side ? "estimate" : "whole",
                           where_of(report_finding(report, i)),
                           (double)report_finding(report, i)->gain_ns / 1e6);
    }
    for (int i = 0; i < CLASS_COUNT; i++)
        g_assert_cmpfloat_with_epsilon(report_share(pair->estimate, i),
                                       report_share(pair->whole, i), 0.01);
    g_assert_cmpuint(pair->whole->findings->len, ==, findings);
    g_assert_cmpuint(pair->estimate->findings->len, ==, findings);
    for (unsigned i = 0; i < findings; i++) {
        const struct finding *expected = report_finding(pair->whole, i);
        const struct finding *found = report_finding(pair->estimate, i);

        g_assert_cmpint(found->cause, ==, expected->cause);
        g_assert_cmpint(found->remedy, ==, expected->remedy);
        g_assert_cmpuint(found->site->line, ==, expected->site->line);
        g_assert_cmpfloat_with_epsilon((double)found->gain_ns / (double)expected->gain_ns, 1, 0.05);
    }
}
