#include "export/export.h"

#include "../scratch.h"
#include "export/lanes.h"
#include "export/rows.h"
#include "export/slices.h"
#include "export/survey.h"

static const volatile sig_atomic_t NEVER;

static struct export_job job_for(const struct trace *trace)
{
    return (struct export_job){trace_newest_run(trace), .to_ns = INT64_MAX, .stop = &NEVER};
}

struct listing {
    const struct export_job *job;
    GString *text;
};

static bool list_slice(enum edge edge, int64_t time_ns, const struct slice *slice, void *context)
{
    struct listing *listing = context;
    g_autofree char *name =
        slice_name(slice, trace_site(listing->job->run->trace, slice->span.site));

    if (edge == EDGE_END)
        g_string_append_printf(listing->text, " %d)", (int)time_ns);
    else
        g_string_append_printf(listing->text, " %s%d %s%s", edge == EDGE_BEGIN ? "(" : "@",
                               (int)time_ns, slice->continued ? "..." : "", name);
    return true;
}

static bool list_row(const struct row *row, void *context)
{
    g_string_append_printf(((struct listing *)context)->text,
                           "%s %d+%d self %d wait %d depth %d %s\n", kind_name(row->span->kind),
                           (int)row->start_ns, (int)row->duration_ns, (int)row->self_ns,
                           (int)row->wait_ns, row->depth, row->cut ? row->cut : "whole");
    return true;
}

static bool list_slices(const struct lane *lane, void *listing)
{
    return slices_read(((struct listing *)listing)->job, lane, list_slice, listing);
}

static bool list_rows(const struct lane *lane, void *listing)
{
    return rows_read(((struct listing *)listing)->job, lane, list_row, listing);
}

static void assert_listing(struct export_job job, bool (*list)(const struct lane *, void *),
                           const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);

    g_assert_true(lanes_visit(&job, run_process(job.run, 0), list, &(struct listing){&job, text}));
    g_assert_cmpstr(g_strchug(text->str), ==, expected);
}

static void test_straddling(void)
{
    struct construction *c = construct_new(NULL);

    BEGIN(c, 0, 0, KIND_LOOP, 0);
    BEGIN(c, 0, 1, KIND_CHUNK, 0);
    BEGIN(c, 0, 2, KIND_USER, construct_name(c, 0, "io", NULL));
    END(c, 0, 4, KIND_LOOP);
    INSTANT(c, 0, 5, KIND_CPU, 0, 3);
    BEGIN(c, 0, 6, KIND_MASKED, 0);
    END(c, 0, 7, KIND_USER);
    INSTANT(c, 0, 7, KIND_MARK, construct_name(c, 0, "here", NULL));
    END(c, 0, 9, KIND_MASKED);

    struct trace *trace = construct_open(c, 10);
    assert_listing(job_for(trace), list_slices,
                   "(0 loop (1 chunk (2 io 4) 4) 4) (4 ...io (6 masked 7) 7) "
                   "(7 ...masked @7 here 9)");
    assert_listing(job_for(trace), list_rows,
                   "chunk 1+3 self 1 wait -1 depth 1 whole\n"
                   "loop 0+4 self 1 wait -1 depth 0 whole\n"
                   "user 2+5 self 4 wait -1 depth 2 whole\n"
                   "mark 7+0 self 0 wait -1 depth 1 whole\n"
                   "masked 6+3 self 3 wait -1 depth 1 whole\n");
    trace_free(trace);
}

/* Thread 0 reports its release at 8, after thread 1 has acquired at 5; thread 2 never does. */
static void test_waits_and_holds(void)
{
    struct construction *c = construct_new(NULL);

    for (unsigned thread = 0; thread < 3; thread++)
        BEGIN(c, thread, 1, KIND_CRITICAL, 0, 42);
    ACQUIRED(c, 0, 2, KIND_CRITICAL);
    END(c, 0, 8, KIND_CRITICAL);
    ACQUIRED(c, 1, 5, KIND_CRITICAL);
    END(c, 1, 9, KIND_CRITICAL);

    struct trace *trace = construct_open(c, 10);
    struct export_job job = job_for(trace);

    assert_listing(job, list_slices,
                   "(1 critical wait 2) (2 critical 5) (1 critical wait 5) (5 critical 9) "
                   "(1 critical wait 10)");
    job.from_ns = 3;
    assert_listing(job, list_rows,
                   "critical 3+2 self 2 wait 0 depth 0 clipped\n"
                   "critical 3+6 self 6 wait 2 depth 0 clipped\n"
                   "critical 3+7 self 7 wait 7 depth 0 unfinished\n");
    trace_free(trace);
}

static void test_classic_log_has_no_wait(void)
{
    struct construction *c = construct_new(&(struct process_chunk){PROCESS_CLASSIC});

    BEGIN(c, 0, 1, KIND_CRITICAL, 0, 42);
    ACQUIRED(c, 0, 1, KIND_CRITICAL);
    END(c, 0, 8, KIND_CRITICAL);

    struct trace *trace = construct_open(c, 10);
    assert_listing(job_for(trace), list_slices, "(1 critical 8)");
    assert_listing(job_for(trace), list_rows, "critical 1+7 self 7 wait -1 depth 0 whole\n");
    trace_free(trace);
}

/* The loop ends at the very instant at which it is split. */
static void test_last_piece_may_be_empty(void)
{
    struct construction *c = construct_new(NULL);

    BEGIN(c, 0, 0, KIND_USER, construct_name(c, 0, "io", NULL));
    BEGIN(c, 0, 1, KIND_LOOP, 0);
    END(c, 0, 4, KIND_USER);
    END(c, 0, 4, KIND_LOOP);

    struct trace *trace = construct_open(c, 10);
    assert_listing(job_for(trace), list_slices, "(0 io (1 loop 4) 4) (4 ...loop 4)");
    trace_free(trace);
}

/* Thread 0 is joined by thread 1, 2 and 1 again, and then by nobody. */
static void test_survey(void)
{
    static const unsigned workers[] = {1, 2, 1};
    struct construction *c = construct_new(NULL);

    for (unsigned region = 1; region <= 3; region++) {
        const unsigned members[] = {0, workers[region - 1]};

        for (unsigned index = 0; index < 2; index++) {
            RECORD(c, members[index], 10 * region, EDGE_BEGIN, KIND_PARALLEL, 0, region, index, 2);
            INSTANT(c, members[index], 10 * region, KIND_TASK_CREATE, 0, 2 * region + index);
            END(c, members[index], 10 * region + 5, KIND_PARALLEL);
        }
    }
    /* As in two kept stretches, of which only the second has the worker. */
    RECORD(c, 0, 36, EDGE_BEGIN, KIND_PARALLEL, 0, 5, 0, 2);
    END(c, 0, 37, KIND_PARALLEL);
    for (unsigned index = 0; index < 2; index++) {
        RECORD(c, index ? workers[0] : 0, 38, EDGE_BEGIN, KIND_PARALLEL, 0, 5, index, 2);
        END(c, index ? workers[0] : 0, 39, KIND_PARALLEL);
    }
    RECORD(c, 0, 40, EDGE_BEGIN, KIND_PARALLEL, 0, 4, 0, 2);

    struct trace *trace = construct_open(c, 50);
    struct export_job job = job_for(trace);
    struct survey *survey = survey_new(&job, run_process(job.run, 0));

    g_assert_cmpuint(survey_teams(survey)->len, ==, 2);
    for (unsigned region = 1; region <= 3; region++) {
        g_assert_cmpuint(survey_team(survey, region)->lanes[1], ==, workers[region - 1]);
        g_assert_cmpuint(survey_creator(survey, 2 * region)->number, ==, 0);
        g_assert_cmpuint(survey_creator(survey, 2 * region + 1)->number, ==, workers[region - 1]);
    }
    g_assert_null(survey_team(survey, 4));
    g_assert_null(survey_team(survey, 5));
    g_assert_null(survey_creator(survey, 1));
    survey_free(survey);
    trace_free(trace);
}

/* Checks the nesting, and adds up the time of each kind. */
struct audit {
    const struct export_job *job;
    GPtrArray *open;
    int64_t now_ns;
    int64_t slice_ns[KIND_COUNT];
    int64_t row_ns[KIND_COUNT];
    unsigned slices;
};

static bool audit_slice(enum edge edge, int64_t time_ns, const struct slice *slice, void *context)
{
    struct audit *audit = context;

    g_assert_cmpint(time_ns, >=, audit->now_ns);
    audit->now_ns = time_ns;
    if (edge == EDGE_BEGIN) {
        g_ptr_array_add(audit->open, slice_key(slice, slice->span.site));
        audit->slice_ns[slice->span.kind] -= time_ns;
        audit->slices++;
    } else if (edge == EDGE_END) {
        g_assert_cmpuint(audit->open->len, >, 0);
        g_assert_true(g_ptr_array_remove_index(audit->open, audit->open->len - 1) ==
                      slice_key(slice, slice->span.site));
        audit->slice_ns[slice->span.kind] += time_ns;
    }
    return true;
}

static bool audit_row(const struct row *row, void *context)
{
    g_assert_cmpint(row->self_ns, <=, row->duration_ns);
    g_assert_cmpint(row->wait_ns, <=, row->duration_ns);
    ((struct audit *)context)->row_ns[row->span->kind] += row->duration_ns;
    return true;
}

static bool audit_lane(const struct lane *lane, void *context)
{
    struct audit *audit = context;

    audit->now_ns = 0;
    g_assert_true(slices_read(audit->job, lane, audit_slice, audit));
    g_assert_cmpuint(audit->open->len, ==, 0);
    return rows_read(audit->job, lane, audit_row, audit);
}

/* Returns the number of slices. */
static unsigned audit_job(struct export_job job)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    struct audit audit = {&job, open};

    g_assert_true(lanes_visit(&job, run_process(job.run, 0), audit_lane, &audit));
    g_assert_cmpmem(audit.slice_ns, sizeof audit.slice_ns, audit.row_ns, sizeof audit.row_ns);
    return audit.slices;
}

static void test_locks_released_in_order_of_taking(void)
{
    enum { LOCKS = 1000 };
    struct construction *c = construct_new(NULL);

    for (int i = 0; i < LOCKS; i++) {
        BEGIN(c, 0, i, KIND_LOCK, 0, i);
        ACQUIRED(c, 0, i, KIND_LOCK);
    }
    for (int i = 0; i < LOCKS; i++)
        RECORD(c, 0, LOCKS + i, EDGE_END, KIND_LOCK, 0, LOCKS - 1 - i);

    struct trace *trace = construct_open(c, 2 * LOCKS);
    g_assert_cmpuint(audit_job(job_for(trace)), <, 3 * LOCKS);
    trace_free(trace);
}

/* Any records at all that the format allows. */
static struct trace *random_trace(GRand *random)
{
    static const enum kind likely[] = {KIND_LOCK, KIND_USER, KIND_CRITICAL};
    struct construction *c = construct_in_blocks(NULL, 50);
    uint32_t sites[] = {0, construct_name(c, 0, "=\"a,\n\xff", "GPU"),
                        construct_site(c, "/a.c", 3, NULL)};
    struct record record = {0};

    trace_writer_describe(c->writer, &(struct metadata){CHUNK_PAUSE, .pause = {100, 200}});
    for (int i = 0; i < 1000; i++) {
        record.time += g_rand_int_range(random, 0, 2);
        record.kind = g_rand_boolean(random) ? likely[g_rand_int_range(random, 0, 3)]
                                             : (enum kind)g_rand_int_range(random, 1, KIND_COUNT);
        record.edge = g_rand_int_range(random, 0, 4);
        record.site = sites[g_rand_int_range(random, 0, 3)];
        record.argument[0] = g_rand_int_range(random, 0, 3);
        record.argument[1] = record.kind == KIND_PARALLEL
                                 ? (uint64_t)g_rand_int_range(random, 0, 2)
                                 : (uint64_t)g_rand_int(random) << g_rand_int_range(random, 0, 33);
        record.argument[2] = g_rand_int_range(random, 0, 4);
        trace_writer_add(c->writer, g_rand_int_range(random, 0, 3), record);
    }
    return construct_open(c, record.time);
}

static void test_random_traces(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(8);

    for (int round = 0; round < 300; round++) {
        struct trace *trace = random_trace(random);
        struct export_job job = job_for(trace);

        g_assert_cmpuint(audit_job(job), >, 100);
        job.from_ns = g_rand_int_range(random, 0, 250);
        job.to_ns = g_rand_int_range(random, 250, 500);
        audit_job(job);
        trace_free(trace);
    }
}

static unsigned count_entries(const char *path)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    unsigned count = 0;

    while (g_dir_read_name(directory))
        count++;
    return count;
}

static void test_every_format_finishes_or_leaves_nothing(void)
{
    static const volatile sig_atomic_t stopped = SIGINT;
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    struct trace *trace = random_trace(random);

    for (const struct export_format *format = EXPORT_FORMATS; format->name; format++) {
        if (!format->write)
            continue;
        char *directory = scratch_new();
        g_autofree char *path = g_build_filename(directory, "out", NULL);
        g_autoptr(GError) error = NULL;
        struct export_job job = {trace_newest_run(trace), path, 0, INT64_MAX, &stopped, notes};

        g_assert_false(format->write(&job, &error));
        g_assert_true(g_str_has_suffix(error->message, "/out: interrupted"));
        g_assert_cmpuint(count_entries(directory), ==, 0);
        job.stop = &NEVER;
        g_assert_true(format->write(&job, NULL));
        g_assert_true(format->write(&job, NULL));
        g_assert_cmpuint(count_entries(directory), ==, 1);
        scratch_free(directory);
    }
    trace_free(trace);
}

static void test_stored_secret_is_not_exported(void)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    struct construction *c = construct_new(&(struct process_chunk){.command = "a --key hunter2 b"});
    char *directory = scratch_new();
    g_autofree char *path = g_build_filename(directory, "out", NULL);
    g_autofree char *written = NULL;
    size_t size = 0;

    INSTANT(c, 0, 1, KIND_MARK, 0);
    struct trace *trace = construct_open(c, 2);
    g_assert_true(export_sqlite(
        &(struct export_job){trace_newest_run(trace), path, 0, INT64_MAX, &NEVER, notes}, NULL));
    g_assert_true(g_file_get_contents(path, &written, &size, NULL));
    g_assert_nonnull(memmem(written, size, "a --key *** b", strlen("a --key *** b")));
    g_assert_null(memmem(written, size, "hunter2", strlen("hunter2")));
    trace_free(trace);
    scratch_free(directory);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/export/straddling", test_straddling);
    g_test_add_func("/export/waits-and-holds", test_waits_and_holds);
    g_test_add_func("/export/classic-log-has-no-wait", test_classic_log_has_no_wait);
    g_test_add_func("/export/locks-released-in-order-of-taking",
                    test_locks_released_in_order_of_taking);
    g_test_add_func("/export/last-piece-may-be-empty", test_last_piece_may_be_empty);
    g_test_add_func("/export/survey", test_survey);
    g_test_add_func("/export/random-traces", test_random_traces);
    g_test_add_func("/export/every-format-finishes-or-leaves-nothing",
                    test_every_format_finishes_or_leaves_nothing);
    g_test_add_func("/export/stored-secret-is-not-exported", test_stored_secret_is_not_exported);
    return g_test_run();
}
