/* Seeded random traces: nonsense, which must still add up, and task graphs with a known span. */
#include <string.h>

#include "../../construct_mpi.h"
#include "../../scratch.h"
#include "../../thinning.h"
#include "scenes.h"

enum { SITES = 9, MOST_PROCESSES = 3, MOST_THREADS = 6, GRAPH_TASKS = 40, GRAPH_ADDRESSES = 6 };

static int rounds(int usual)
{
    return g_test_slow() ? 100 * usual : usual;
}

static uint64_t below(GRand *random, int limit)
{
    return (uint64_t)g_rand_int_range(random, 0, limit);
}

/* Mostly small, so that ids meet. */
static uint64_t any_argument(GRand *random)
{
    switch (below(random, 40)) {
    case 0:
        return UINT64_MAX - below(random, 2);
    case 1:
        return g_rand_int(random);
    default:
        return below(random, 5);
    }
}

static struct record any_record(GRand *random, int64_t time_ns)
{
    static const enum kind instants[] = {KIND_TASK_CREATE, KIND_DEPENDENCE,  KIND_DEPENDENCE,
                                         KIND_TASK_DONE,   KIND_SCHED_STATS, KIND_USAGE};
    static const enum kind structural[] = {KIND_PARALLEL, KIND_BARRIER, KIND_TASK, KIND_FORK};
    struct record record = {.time = time_ns,
                            .kind = 1 + below(random, KIND_COUNT - 1),
                            .edge = below(random, 4),
                            .site = below(random, SITES + 1)};

    if (record.edge == EDGE_INSTANT && below(random, 4) > 0)
        record.kind = instants[below(random, G_N_ELEMENTS(instants))];
    else if (record.edge != EDGE_ACQUIRED && below(random, 2) > 0)
        record.kind = structural[below(random, G_N_ELEMENTS(structural))];
    for (int i = 0; i < SPAN_ARGUMENTS; i++)
        record.argument[i] = any_argument(random);
    if (record.kind == KIND_SCHED_STATS)
        record.argument[below(random, 2)] *= 500;
    if (record.kind == KIND_USAGE)
        record.argument[0] *= 2000;
    return record;
}

static int64_t write_nonsense_thread(struct construction *c, GRand *random, unsigned thread)
{
    int64_t now_ns = thread > 0 && below(random, 3) == 0 ? MS(below(random, 100)) : 0;

    construct_thread(c, thread, below(random, 4) ? 1 + (thread > 0) : below(random, 4), now_ns,
                     NULL);
    for (uint64_t i = below(random, 200); i > 0; i--) {
        now_ns += below(random, 2) ? US(1000 * below(random, 4)) : (int64_t)below(random, 3);
        trace_writer_add(c->writer, thread, any_record(random, now_ns));
    }
    if (below(random, 3) == 0)
        trace_writer_end_thread(c->writer, thread, now_ns);
    return now_ns;
}

static void write_nonsense(GRand *random, const char *directory, unsigned number)
{
    struct process_chunk process = {.pid = 100 + number,
                                    .flags = below(random, 6) ? PROCESS_SCHEDULER : PROCESS_CLASSIC,
                                    .rank_plus_one = below(random, 3),
                                    .epoch_ns = MS(1000 + below(random, 100)),
                                    .record_cost_ps = below(random, 100000)};
    struct construction *c = construct_in_blocks(&process, 1 + below(random, 50));
    int64_t end_ns = 1;

    if (process.rank_plus_one && below(random, 2))
        construct_world(c, (int)process.rank_plus_one - 1, 2);
    for (unsigned i = 1; i <= SITES; i++)
        construct_site(c, "/src/any.c", i, "any");
    for (unsigned i = 0, threads = 1 + below(random, MOST_THREADS); i < threads; i++) {
        int64_t last_ns = write_nonsense_thread(c, random, i);

        end_ns = MAX(end_ns, last_ns);
    }
    for (uint64_t i = below(random, 3); i > 0; i--) {
        int64_t start_ns = MS(below(random, 200));

        trace_writer_describe(
            c->writer, &(struct metadata){CHUNK_PAUSE, .pause = {start_ns, start_ns + MS(9)}});
    }
    if (below(random, 4) == 0)
        c->status = (struct status_chunk){.flags = STATUS_SIZE_LIMIT,
                                          .window_start = MS(below(random, 30)),
                                          .window_end = MS(30 + below(random, 150))};
    const bool is_thinned = below(random, 3) == 0;
    g_autofree char *path = g_strdup_printf("%s/app.%u.tlog", directory, number);
    g_autoptr(GBytes) whole = construct_bytes(c, end_ns);
    g_autoptr(GBytes) bytes = is_thinned ? thinned_bytes(whole, 2, 30e6) : g_bytes_ref(whole);

    g_assert_true(g_file_set_contents_full(path, g_bytes_get_data(bytes, NULL),
                                           (gssize)g_bytes_get_size(bytes),
                                           G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

static void assert_sites_within_total(const struct report *report, enum time_class which)
{
    int64_t sum_ns = 0;

    for (size_t i = 0; i < report->sites->len; i++)
        sum_ns += report_site(report, i)->time_ns[which];
    g_assert_cmpint(sum_ns, <=, report->time_ns[which]);
}

static void check_sane(const struct report *report)
{
    g_assert_cmpint(report->critical_path_ns, <=, report->covered_ns);
    for (size_t i = 0; i < report->findings->len; i++) {
        const struct finding *finding = report_finding(report, i);

        g_assert_cmpint(finding->gain_ns, <=,
                        i > 0 ? report_finding(report, i - 1)->gain_ns : report->covered_ns);
        g_assert_cmpint(finding->worst.start_ns, >=, report->range.start_ns);
        g_assert_cmpint(finding->worst.start_ns, <=, finding->worst.end_ns);
        g_assert_cmpint(finding->worst.end_ns, <=, report->range.end_ns);
        g_assert_true(g_str_has_suffix(evidence_of(finding), "."));
        g_assert_null(strstr(evidence_of(finding), "nan"));
    }
    for (size_t i = 0; i < report->sites->len; i++)
        for (int which = 0; which < CLASS_COUNT; which++)
            g_assert_cmpint(report_site(report, i)->time_ns[which], >=, 0);
    assert_sites_within_total(report, CLASS_WORK);
    if (report->run->processes->len == 1) {
        assert_sites_within_total(report, CLASS_RUNTIME);
        assert_sites_within_total(report, CLASS_PREEMPTED);
    }
}

static void test_nonsense_adds_up(void)
{
    for (int seed = 0; seed < rounds(400); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        char *directory = scratch_new();

        for (unsigned i = 0, count = 1 + below(random, MOST_PROCESSES); i < count; i++)
            write_nonsense(random, directory, i);
        struct scene s = {.trace = scratch_open(directory)};
        double from = (double)below(random, 100);

        check_sane(scene_range(&s, 0, 1e6));
        check_sane(scene_range(&s, from, from + g_rand_double_range(random, 0, 100)));
        scene_clear(&s);
        scratch_free(directory);
    }
}

struct graph_task {
    uint32_t site;
    uint64_t address[2];
    uint64_t type[2];
    int duration;
    int path;
    int ready;
    int start;
};

static bool conflict(const struct graph_task *a, const struct graph_task *b)
{
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 2; j++) {
            bool meet = a->address[i] == b->address[j] || a->type[i] == DEPENDENCE_ALL_MEMORY ||
                        b->type[j] == DEPENDENCE_ALL_MEMORY;

            if (meet && (a->type[i] != DEPENDENCE_IN || b->type[j] != DEPENDENCE_IN))
                return true;
        }
    }
    return false;
}

/* Every millisecond, by the definitions. */
static struct shares count_slowly(const struct graph_task *tasks, unsigned threads, int end)
{
    struct shares shares = {0};

    for (int now = 0; now < end; now++) {
        unsigned running = 0;
        bool any_ready = false;

        for (int i = 0; i < GRAPH_TASKS; i++) {
            running += tasks[i].start <= now && now < tasks[i].start + tasks[i].duration;
            any_ready |= tasks[i].ready <= now && now < tasks[i].start;
        }
        shares.work += running;
        *(any_ready ? &shares.runtime : &shares.starved) += threads - running;
    }
    return shares;
}

static void create_any_task(struct scene *s, GRand *random, struct graph_task *task, uint64_t id)
{
    INSTANT(s->c, 0, 0, KIND_TASK_CREATE, task->site, id, TASK_DEPENDENT);
    for (int i = 0; i < 2; i++) {
        task->address[i] = 8 + 8 * below(random, GRAPH_ADDRESSES);
        task->type[i] = below(random, 3) ? DEPENDENCE_IN : DEPENDENCE_INOUT;
        if (below(random, 30) == 0)
            task->type[i] = DEPENDENCE_ALL_MEMORY;
        INSTANT(s->c, 0, 0, KIND_DEPENDENCE, 0, task->address[i], task->type[i]);
    }
    task->duration = 1 + (int)below(random, 9);
}

static void check_graph(GRand *random)
{
    struct scene s = scene_new(2 + below(random, MOST_THREADS - 1));
    struct graph_task tasks[GRAPH_TASKS] = {0};
    uint32_t sites[] = {scene_line(&s, 1), scene_line(&s, 2), scene_line(&s, 3)};
    int free_at[MOST_THREADS] = {0};
    int span = 0;
    int end = 0;

    fork_team(&s, 0, sites[0]);
    for (int i = 0; i < GRAPH_TASKS; i++) {
        tasks[i].site = sites[1 + below(random, 2)];
        create_any_task(&s, random, &tasks[i], i + 1);
    }
    for (unsigned i = 0; i < s.threads; i++)
        arrive(&s, i, 0, sites[0], BARRIER_CLOSING);
    for (struct graph_task *task = tasks; task < tasks + GRAPH_TASKS; task++) {
        unsigned thread = below(random, (int)s.threads);

        for (const struct graph_task *earlier = tasks; earlier < task; earlier++) {
            if (conflict(earlier, task)) {
                task->path = MAX(task->path, earlier->path);
                task->ready = MAX(task->ready, earlier->start + earlier->duration);
            }
        }
        task->path += task->duration;
        task->start = MAX(task->ready, free_at[thread]) + (int)below(random, 2);
        free_at[thread] = task->start + task->duration;
        run_task(&s, thread, task->start, free_at[thread], task->site, task - tasks + 1);
        span = MAX(span, task->path);
        end = MAX(end, free_at[thread]);
    }
    join_team(&s, end);
    const struct report *report = scene_report(&s, end);
    int64_t critical_ns = 0;

    assert_shares(report, count_slowly(tasks, s.threads, end));
    for (size_t i = 0; i < report->sites->len; i++)
        critical_ns += report_site(report, i)->critical_ns;
    g_assert_cmpint(report->critical_path_ns, ==, MS(span));
    g_assert_cmpint(critical_ns, ==, MS(span));
    scene_clear(&s);
}

static void test_graphs_against_the_definitions(void)
{
    for (int seed = 0; seed < rounds(300); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);

        check_graph(random);
    }
}

void add_random_tests(void)
{
    g_test_add_func("/random/nonsense-adds-up", test_nonsense_adds_up);
    g_test_add_func("/random/task-graphs", test_graphs_against_the_definitions);
}
