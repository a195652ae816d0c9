/* Finding spans, their relations, and the words about them. */
#include "../scratch.h"
#include "index/links.h"
#include "index/search.h"
#include "indexed.h"
#include "view/details.h"
#include "view/endings.h"
#include "view/page_sheets.h"

static struct pick pick(const struct indexed *indexed, unsigned lane, int64_t time_ns,
                        enum kind kind)
{
    struct pick found;

    g_assert_true(pick_at(
        (struct whereabouts){&indexed->index->lanes[lane], time_ns, kind, NO_SITE}, &found));
    return found;
}

static void assert_details(const struct indexed *indexed, struct pick picked, const char *expected)
{
    g_autoptr(GArray) links = links_find(indexed->index, &picked, &(gint){0});
    g_autoptr(GArray) sheet = details_of_span(indexed->document, &indexed->rule, &picked, links);
    g_autofree char *text = sheet_text(sheet);

    g_assert_cmpstr(text, ==, expected);
}

static void test_a_far_end_comes_from_the_index(void)
{
    struct construction *c = construct_in_blocks(NULL, 1000);
    const int64_t chunks = 700000;

    BEGIN(c, 0, 5, KIND_PARALLEL, 0);
    BEGIN(c, 0, 10, KIND_LOOP, 0, chunks, SCHEDULE_DYNAMIC);
    for (int64_t i = 0; i < chunks; i++)
        BEGIN(c, 0, 100 + 100 * i, KIND_CHUNK, 0, 4 * i, 4);
    END(c, 0, MS(80), KIND_PARALLEL);
    struct indexed *indexed = indexed_new(construct_open(c, MS(90)));
    struct pick none;

    g_assert_cmpint(pick(indexed, 0, 7, KIND_NONE).span.end, ==, MS(80));
    assert_details(indexed, pick(indexed, 0, 5150, KIND_NONE),
                   "chunk\nThread: thread 0\nStart: 5.1 us\nEnd: 5.2 us\nDuration: 100 ns\n"
                   "Iterations: 4, from 200\nInside\nloop: unknown\nparallel: unknown\n");
    g_assert_false(
        pick_at((struct whereabouts){indexed->index->lanes, MS(85), KIND_NONE, NO_SITE}, &none));
    indexed_free(indexed);
}

static void test_spans_that_begin_together_keep_their_own_ends(void)
{
    struct construction *c = construct_new(NULL);
    const uint32_t outer = construct_name(c, 0, "outer", NULL);

    BEGIN(c, 0, MS(1), KIND_USER, outer);
    BEGIN(c, 0, MS(1), KIND_USER, construct_name(c, outer, "inner", NULL));
    for (int i = 0; i < 5000; i++)
        INSTANT(c, 0, MS(2) + US(i), KIND_CHUNK, 0);
    END(c, 0, MS(8), KIND_USER);
    END(c, 0, MS(9), KIND_USER);
    struct indexed *indexed = indexed_new(construct_open(c, MS(10)));

    g_assert_cmpint(pick(indexed, 0, MS(1), KIND_USER).span.end, ==, MS(9));
    g_assert_cmpint(pick(indexed, 0, MS(2), KIND_USER).span.end, ==, MS(8));
    indexed_free(indexed);
}

/* Only a leaf is compared with its siblings, so this decides what a tooltip claims. */
static void test_a_parent_task_is_no_leaf_wherever_it_is_picked(void)
{
    static const enum kind nested[] = {KIND_TASK, KIND_TASKWAIT, KIND_TASKGROUP_WAIT, KIND_MASKED};
    struct construction *c = construct_new(NULL);

    for (unsigned thread = 0; thread < G_N_ELEMENTS(nested); thread++) {
        BEGIN(c, thread, MS(1), KIND_TASK, 0, 1);
        BEGIN(c, thread, MS(3), nested[thread], 0, 2);
        END(c, thread, MS(4), nested[thread]);
        END_TASK(c, thread, MS(6), TASK_COMPLETE);
    }
    struct indexed *indexed = indexed_new(construct_open(c, MS(10)));

    for (unsigned thread = 0; thread < G_N_ELEMENTS(nested); thread++) {
        const bool leaf = nested[thread] == KIND_MASKED;

        g_assert_cmpint(pick(indexed, thread, MS(2), KIND_NONE).leaf, ==, leaf);
        g_assert_cmpint(pick(indexed, thread, MS(5), KIND_NONE).leaf, ==, leaf);
    }
    indexed_free(indexed);
}

static void test_a_wait_points_to_the_holder(void)
{
    struct construction *c = construct_new(NULL);
    const uint32_t caller = construct_site(c, NULL, 0, "main");

    for (unsigned thread = 0; thread < 3; thread++) {
        /* Thread 0 holds another lock for longer. */
        BEGIN(c, thread, MS(1 + thread), KIND_LOCK, thread == 1 ? caller : 0, thread ? 7 : 8);
        ACQUIRED(c, thread, thread == 2 ? MS(9) : MS(1 + thread), KIND_LOCK);
        END(c, thread, thread == 1 ? MS(9) : MS(10), KIND_LOCK);
    }
    struct indexed *indexed = indexed_new(construct_open(c, MS(20)));

    assert_details(indexed, pick(indexed, 2, MS(5), KIND_NONE),
                   "lock\nThread: thread 2\nStart: 3 ms\nEnd: 10 ms\nDuration: 7.00 ms\n"
                   "Waited: 6.00 ms\nHeld: 1.00 ms\nRelated\nHeld by: thread 1 at main+0x0\n");
    indexed_free(indexed);
}

/* "r<n" for each link of role r, to what happened in millisecond n. */
static void assert_links(const struct indexed *indexed, int task, const char *expected)
{
    struct pick picked = pick(indexed, 1, MS(task), KIND_TASK);
    g_autoptr(GArray) links = links_find(indexed->index, &picked, &(gint){0});
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < links->len; i++) {
        const struct link *link = &g_array_index(links, struct link, i);

        g_string_append_printf(text, "%c%d ", "c<>h"[link->role], (int)(link->other_ns / MS(1)));
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_tasks_follow_their_dependences(void)
{
    const enum dependence_type types[] = {DEPENDENCE_INOUT, DEPENDENCE_IN, DEPENDENCE_IN,
                                          DEPENDENCE_INOUT, DEPENDENCE_INOUT};
    struct construction *c = construct_new(NULL);

    BEGIN(c, 0, 0, KIND_PARALLEL, 0);
    for (int task = 1; task <= 5; task++) {
        INSTANT(c, 0, US(task), KIND_TASK_CREATE, 0, task, TASK_DEPENDENT);
        /* A block may fill at any record. */
        BEGIN(c, 0, US(task), KIND_FLUSH, 0);
        END(c, 0, US(task), KIND_FLUSH);
        INSTANT(c, 0, US(task), KIND_DEPENDENCE, 0, 64, types[task - 1]);
        /* Another task's child is no sibling, whatever it names. */
        BEGIN(c, 0, US(task) + 1, KIND_TASK, 0, 100 + task);
        INSTANT(c, 0, US(task) + 2, KIND_TASK_CREATE, 0, 200 + task, TASK_DEPENDENT);
        INSTANT(c, 0, US(task) + 2, KIND_DEPENDENCE, 0, 64, DEPENDENCE_INOUT);
        END(c, 0, US(task) + 3, KIND_TASK);
        BEGIN(c, 1, MS(task), KIND_TASK, 0, task);
        END(c, 1, MS(task) + US(900), KIND_TASK);
    }
    END(c, 0, MS(7), KIND_PARALLEL);
    struct indexed *indexed = indexed_new(construct_open(c, MS(8)));

    assert_links(indexed, 1, "c0 >2 >3 ");
    assert_links(indexed, 3, "c0 <1 >4 ");
    assert_links(indexed, 4, "c0 <2 <3 >5 ");
    assert_links(indexed, 5, "c0 <4 ");
    indexed_free(indexed);
}

/* Tasks 2 and 4 read the address and write it, in two clauses. */
static void test_an_address_named_twice_is_written(void)
{
    struct construction *c = construct_new(NULL);

    for (int task = 1; task <= 5; task++) {
        INSTANT(c, 0, US(task), KIND_TASK_CREATE, 0, task, TASK_DEPENDENT);
        INSTANT(c, 0, US(task), KIND_DEPENDENCE, 0, 64,
                task == 1 ? DEPENDENCE_INOUT : DEPENDENCE_IN);
        if (task % 2 == 0)
            INSTANT(c, 0, US(task), KIND_DEPENDENCE, 0, 64, DEPENDENCE_INOUT);
        BEGIN(c, 1, MS(task), KIND_TASK, 0, task);
        END(c, 1, MS(task) + US(900), KIND_TASK);
    }
    struct indexed *indexed = indexed_new(construct_open(c, MS(8)));

    assert_links(indexed, 2, "c0 <1 >3 >4 ");
    assert_links(indexed, 3, "c0 <2 >4 ");
    assert_links(indexed, 5, "c0 <4 ");
    indexed_free(indexed);
}

static void test_a_suspended_stretch_is_not_compared(void)
{
    struct construction *c = construct_new(NULL);

    for (int i = 0; i < 2; i++) {
        BEGIN(c, 0, MS(i), KIND_TASK, 0, 1);
        END_TASK(c, 0, MS(i + 1), i == 0 ? TASK_SUSPENDED : TASK_COMPLETE);
    }
    struct indexed *indexed = indexed_new(construct_open(c, MS(3)));

    g_assert_false(pick(indexed, 0, US(500), KIND_TASK).leaf);
    g_assert_true(pick(indexed, 0, US(1500), KIND_TASK).leaf);
    indexed_free(indexed);
}

static int count_matches(const struct indexed *indexed, const char *text)
{
    struct matches matches = search_matches(indexed->rule.trace, text);
    const int count =
        matches.sites ? (int)search_count(indexed->index, &matches, &(bool){true}) : 0;

    matches_set(&matches, NULL);
    return count;
}

static void test_search_visits_every_span_in_order(void)
{
    struct construction *c = construct_new(NULL);
    const uint32_t sites[] = {construct_site(c, "/src/solve.c", 21, "relax"),
                              construct_site(c, "/src/solve.c", 212, "sweep"),
                              construct_name(c, 0, "Gr\u00f6\u00dfe", "GPU 0")};

    for (unsigned thread = 0; thread < 2; thread++) {
        for (int i = 0; i < 6; i++) {
            BEGIN(c, thread, MS(i), i % 3 == 2 ? KIND_USER : KIND_TASK, sites[i % 3]);
            END(c, thread, MS(i + 1), i % 3 == 2 ? KIND_USER : KIND_TASK);
        }
    }
    struct indexed *indexed = indexed_new(construct_open(c, MS(9)));
    struct matches found = search_matches(indexed->rule.trace, "solve.c:21");
    struct search_position at = {0, -1};
    g_autoptr(GString) visited = g_string_new(NULL);

    for (int step = 0; step < 8; step++) {
        struct whereabouts where;

        g_assert_true(search_step(indexed->index, &found, &(bool){true}, at, step >= 5, &where));
        at = (struct search_position){where.time_ns, where.lane->id};
        g_string_append_printf(visited, "%d/%d ", (int)(at.time_ns / MS(1)), (int)at.lane);
    }
    g_assert_cmpstr(visited->str, ==, "0/0 0/1 3/0 3/1 0/0 3/1 3/0 0/1 ");
    g_assert_cmpint(count_matches(indexed, "solve.c"), ==, 8);
    g_assert_cmpint(count_matches(indexed, "Task"), ==, 8);
    g_assert_cmpint(count_matches(indexed, "region"), ==, 4);
    g_assert_cmpint(count_matches(indexed, " SWEEP "), ==, 4);
    g_assert_cmpint(count_matches(indexed, "GRO\u0308SSE"), ==, 4);
    g_assert_cmpint(count_matches(indexed, "gpu"), ==, 4);
    g_assert_cmpint(count_matches(indexed, "solve.c:2"), ==, 0);
    matches_set(&found, NULL);
    indexed_free(indexed);
}

static void test_source_callers_and_hostile_names(void)
{
    struct construction *c = construct_new(NULL);
    const uint32_t caller = construct_site(c, "/src/main.c", 3, "main\x1b[2J\xff");
    const uint32_t callee = ++c->sites;

    trace_writer_describe(
        c->writer, &(struct metadata){CHUNK_SITE, .site = {callee, caller, SITE_CALL, 0, 99}});
    trace_writer_describe(
        c->writer, &(struct metadata){CHUNK_SYMBOL, .symbol = {callee, 7, 0, "/dev/zero", "%n"}});
    BEGIN(c, 0, MS(1), KIND_TASK, callee);
    struct indexed *indexed = indexed_new(construct_open(c, MS(2)));

    assert_details(indexed, pick(indexed, 0, MS(1), KIND_NONE),
                   "task\nSite: zero:7\nFunction: %n\nThread: thread 0\nStart: 1 ms\nEnd: 2 ms\n"
                   "Duration: 1.00 ms\nUnfinished: the trace ends inside it.\n"
                   "Source\nThe source file cannot be read here.\nFile: /dev/zero\n"
                   "Call stack\n%n at zero:7\nmain\\x1b[2J\ufffd at main.c:3\n");
    indexed_free(indexed);
}

static char *findings_text(enum thread_role role, int64_t from_ns, int64_t to_ns)
{
    struct construction *c = construct_new(NULL);

    construct_thread(c, 0, role, 0, NULL);
    trace_writer_describe(c->writer, &(struct metadata){CHUNK_PAUSE, .pause = {MS(2), MS(5)}});
    struct trace *trace = construct_open(c, MS(9));
    struct report *report =
        report_new(trace_newest_run(trace), &(struct report_options){from_ns, to_ns}, NULL);
    g_autoptr(GArray) sheet = sheet_of_findings(report, PALETTE_CLASSIC, 0);

    report_free(report);
    trace_free(trace);
    return sheet_text(sheet);
}

static void test_an_empty_report_claims_nothing(void)
{
    g_autofree char *whole = findings_text(ROLE_INITIAL, 0, INT64_MAX);
    g_autofree char *paused = findings_text(ROLE_INITIAL, MS(3), MS(4));
    g_autofree char *plain = findings_text(ROLE_OTHER, 0, INT64_MAX);

    g_assert_true(g_str_has_prefix(
        whole, "Findings for app\n"
               "This covers 67% of the run, from 0 ns to 9.00 ms, less what was not recorded.\n"
               "One thread cannot show what a team would lose.\nWhere the time went\n"
               "On average 1.0 of 1 thread did work (100%).\nwork: 100.0%\n"));
    g_assert_nonnull(strstr(whole, "\npreempted: not measured\n"));
    g_assert_nonnull(strstr(whole, "\nEfficiency (POP) 1.00 = "));
    g_assert_cmpstr(paused, ==,
                    "Findings for app\nWhere the time went\nNothing was recorded in that time.\n");
    g_assert_nonnull(strstr(plain, "Where the time went\nNo OpenMP thread was recorded;"));
    g_assert_null(strstr(plain, "cannot show"));
}

/* Constructed runs begin in 1970, and this file is newer. */
static void test_an_edited_source_has_a_warning(void)
{
    char *directory = scratch_new();
    g_autofree char *path = g_build_filename(directory, "a.c", NULL);
    struct construction *c = construct_new(NULL);

    g_assert_true(g_file_set_contents(path, "\tfirst\n\t\tsecond\n", -1, NULL));
    BEGIN(c, 0, MS(1), KIND_MASKED, construct_site(c, path, 2, NULL));
    END(c, 0, MS(2), KIND_MASKED);
    struct indexed *indexed = indexed_new(construct_open(c, MS(2)));

    assert_details(
        indexed, pick(indexed, 0, MS(1), KIND_MASKED),
        "masked\nSite: a.c:2\nThread: thread 0\nStart: 1 ms\nEnd: 2 ms\nDuration: 1.00 ms\nSource\n"
        "The file has changed since the run, so these may be other lines:\n"
        "1: first\n2:     second\n");
    indexed_free(indexed);
    scratch_free(directory);
}

static void test_a_parameter_keeps_its_digits(void)
{
    struct construction *c = construct_new(NULL);

    construct_thread(c, 0, ROLE_INITIAL, 0, NULL);
    trace_writer_describe(
        c->writer,
        &(struct metadata){CHUNK_PARAMETER, .parameter = {.name = "cells", .value = 16777216}});
    struct indexed *indexed = indexed_new(construct_open(c, MS(9)));
    g_autoptr(GArray) sheet = details_of_trace(indexed->document);
    g_autofree char *text = sheet_text(sheet);

    g_assert_cmpstr(text, ==, "app\nDuration: 9.00 ms\nThreads: 1\ncells: 16777216\n");
    indexed_free(indexed);
}

static uint32_t called_from(struct construction *c, uint32_t caller, unsigned line)
{
    const uint32_t site = ++c->sites;

    trace_writer_describe(
        c->writer, &(struct metadata){CHUNK_SITE, .site = {site, caller, SITE_CALL, 0, site}});
    trace_writer_describe(
        c->writer, &(struct metadata){CHUNK_SYMBOL, .symbol = {site, line, 0, "/a.c", "relax"}});
    return site;
}

static void test_stacks_repeat_no_frame_and_split_no_hue(void)
{
    struct construction *c = construct_new(NULL);

    for (unsigned call = 0; call < 2; call++) {
        const uint32_t region = called_from(c, construct_site(c, "/a.c", 30 + call, "main"), 4);

        BEGIN(c, 0, MS(call), KIND_PARALLEL, region);
        BEGIN(c, 0, MS(call), KIND_LOOP, called_from(c, region, 6));
        END(c, 0, MS(call + 1), KIND_PARALLEL);
    }
    struct indexed *indexed = indexed_new(construct_open(c, MS(2)));
    const struct pick first = pick(indexed, 0, US(500), KIND_LOOP);
    const struct pick second = pick(indexed, 0, US(1500), KIND_LOOP);
    g_autoptr(GArray) sheet = details_of_span(indexed->document, &indexed->rule, &second, NULL);
    g_autofree char *text = sheet_text(sheet);

    g_assert_true(g_str_has_suffix(text, "Call stack\nrelax at a.c:6\nmain at a.c:31\n"));
    g_assert_cmpuint(first.span.site, !=, second.span.site);
    g_assert_cmpuint(color_rule_site_ink(&indexed->rule, 0, first.span.site), ==,
                     color_rule_site_ink(&indexed->rule, 0, second.span.site));
    indexed_free(indexed);
}

/* Thread 0 only queues behind the cycle. Thread 2 holds lock 1, and thread 1 wants it. */
static void assert_deadlock(enum kind last, const char *expected)
{
    struct construction *c = construct_new(NULL);

    for (unsigned thread = 0; thread < 3; thread++) {
        BEGIN(c, thread, 0, KIND_PARALLEL, 0, 1, thread);
        BEGIN(c, thread, MS(1), KIND_LOCK, construct_site(c, "/a.c", 1, "f"), 3 - thread);
        ACQUIRED(c, thread, MS(1), KIND_LOCK);
        BEGIN(c, thread, MS(2), thread == 2 ? last : KIND_LOCK, construct_site(c, "/a.c", 2, "f"),
              thread == 1 ? 1 : 2);
    }
    c->status.flags = STATUS_ABRUPT;
    struct indexed *indexed = indexed_new(construct_open(c, MS(9)));

    indexed->document->endings = endings_find(indexed->document, &(gint){0});
    g_autoptr(GArray) sheet = details_of_trace(indexed->document);
    g_autofree char *text = sheet_text(sheet);

    g_assert_nonnull(strstr(text, expected));
    indexed_free(indexed);
}

static void test_a_deadlock_is_named(void)
{
    assert_deadlock(KIND_LOCK,
                    "Deadlock: thread 1 \u2192 thread 2 \u2192 thread 1\n"
                    "thread 1: waiting for lock at a.c:2, which thread 2 took at a.c:1\n"
                    "thread 2: waiting for lock at a.c:2, which thread 1 took at a.c:1\nWhere");
    assert_deadlock(KIND_BARRIER, "a.c:2, which thread 0 has not reached\nWhere");
    assert_deadlock(KIND_MASKED, "Threads: 3\nWhere");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/picking/far-end", test_a_far_end_comes_from_the_index);
    g_test_add_func("/picking/same-start", test_spans_that_begin_together_keep_their_own_ends);
    g_test_add_func("/picking/leaf", test_a_parent_task_is_no_leaf_wherever_it_is_picked);
    g_test_add_func("/picking/holder", test_a_wait_points_to_the_holder);
    g_test_add_func("/picking/dependences", test_tasks_follow_their_dependences);
    g_test_add_func("/picking/search", test_search_visits_every_span_in_order);
    g_test_add_func("/picking/source-and-callers", test_source_callers_and_hostile_names);
    g_test_add_func("/picking/address-named-twice", test_an_address_named_twice_is_written);
    g_test_add_func("/picking/edited-source", test_an_edited_source_has_a_warning);
    g_test_add_func("/picking/empty-report", test_an_empty_report_claims_nothing);
    g_test_add_func("/picking/parameter", test_a_parameter_keeps_its_digits);
    g_test_add_func("/picking/suspended", test_a_suspended_stretch_is_not_compared);
    g_test_add_func("/picking/stacks", test_stacks_repeat_no_frame_and_split_no_hue);
    g_test_add_func("/picking/deadlock", test_a_deadlock_is_named);
    return g_test_run();
}
