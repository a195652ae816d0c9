/* omptlog summary: GPTL's table of named regions and OpenMP sites, and each thread's call tree. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "analysis/summary/call_tree.h"
#include "analysis/summary/summary.h"
#include "cli/table.h"
#include "cli/wording.h"
#include "trace/text.h"

enum { DEEPEST_INDENT = 16 };

static gboolean as_json;
static gboolean by_thread;

static const GOptionEntry OPTIONS[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON"},
    {"threads", 0, 0, G_OPTION_ARG_NONE, &by_thread, "Add each thread's call tree"},
    {0},
};

/* Calls `visit` with each lane of the run and its call tree. */
static void visit_trees(const struct summary *summary,
                        void (*visit)(const struct lane *lane, const GArray *nodes, void *context),
                        void *context)
{
    const struct run *run = summary->run;
    unsigned next = 0;

    for (unsigned p = 0; p < run->processes->len; p++) {
        for (unsigned l = 0; l < run_process(run, p)->lanes->len; l++) {
            g_autoptr(GArray) nodes = call_tree_new(run->trace, summary->totals->pdata[next++]);

            visit(process_lane(run_process(run, p), l), nodes, context);
        }
    }
}

static json_object *json_subject(enum kind kind, const struct site *site)
{
    json_object *object = json_object_new_object();
    g_autofree char *name = summary_name(kind, site);

    wording_add_site(object, site);
    json_object_object_add(object, "name", cli_json_text(name));
    json_object_object_add(object, "kind", cli_json_text(kind_name(kind)));
    json_object_object_add(object, "device", cli_json_text(site->device));
    return object;
}

static json_object *json_add_thread(json_object *object, const struct lane *lane)
{
    json_object_object_add(object, "rank", json_object_new_int(summary_rank(lane->process)));
    json_object_object_add(object, "thread", json_object_new_int64(lane->number));
    json_object_object_add(object, "pid", json_object_new_int(lane->process->pid));
    return object;
}

static json_object *json_thread_time(struct thread_time time)
{
    json_object *object = json_object_new_object();

    json_object_object_add(object, "s", cli_json_seconds(time.ns));
    return json_add_thread(object, time.lane);
}

static json_object *json_row(const struct summary_row *row)
{
    json_object *object = json_subject(row->kind, row->site);

    json_object_object_add(object, "ncalls", json_object_new_int64((int64_t)row->calls));
    json_object_object_add(object, "nranks", json_object_new_int64(row->ranks));
    json_object_object_add(object, "mean_s", cli_json_seconds(llround(row->mean_ns)));
    json_object_object_add(object, "std_dev_s", cli_json_seconds(llround(row->std_dev_ns)));
    json_object_object_add(object, "wallmax", json_thread_time(row->longest));
    json_object_object_add(object, "wallmin", json_thread_time(row->shortest));
    return object;
}

static void json_add_tree(const struct lane *lane, const GArray *nodes, void *trees)
{
    json_object *thread = json_add_thread(json_object_new_object(), lane);
    json_object *list = json_object_new_array();

    for (unsigned i = 0; i < nodes->len; i++) {
        const struct call_node *node = &g_array_index(nodes, struct call_node, i);
        const struct site_total *total = &node->total;
        json_object *object =
            json_subject(total->kind, trace_site(lane->process->run->trace, total->site));

        json_object_object_add(object, "depth", json_object_new_int64(node->depth));
        json_object_object_add(object, "ncalls", json_object_new_int64((int64_t)total->count));
        json_object_object_add(object, "total_s", cli_json_seconds(total->total_ns));
        json_object_object_add(object, "longest_s", cli_json_seconds(total->longest_ns));
        json_object_object_add(object, "shortest_s", cli_json_seconds(total->shortest_ns));
        json_object_array_add(list, object);
    }
    json_object_object_add(thread, "name", cli_json_text(lane->name));
    json_object_object_add(thread, "tree", list);
    json_object_array_add(trees, thread);
}

static void print_json(const struct summary *summary)
{
    json_object *root = json_object_new_object();
    json_object *rows = json_object_new_array();

    json_object_object_add(root, "name", cli_json_text(summary->run->name));
    json_object_object_add(root, "wall_s", cli_json_seconds(summary->run->duration_ns));
    json_object_object_add(root, "nranks", json_object_new_int64(summary->ranks));
    json_object_object_add(root, "nthreads", json_object_new_int64(summary->threads));
    for (unsigned i = 0; i < summary->rows->len; i++)
        json_object_array_add(rows, json_row(summary_row(summary, i)));
    json_object_object_add(root, "regions", rows);
    if (by_thread) {
        json_object *trees = json_object_new_array();

        visit_trees(summary, json_add_tree, trees);
        json_object_object_add(root, "threads", trees);
    }
    cli_json_print(root);
}

static void add_name(struct table *table, enum kind kind, const struct site *site, unsigned depth)
{
    g_autofree char *name = summary_name(kind, site);
    g_autofree char *level = depth > DEEPEST_INDENT ? g_strdup_printf("%u: ", depth) : g_strdup("");
    g_autofree char *device = site->device ? g_strdup_printf(" [%s]", site->device) : g_strdup("");

    table_add(table, "%*s%s%s%s", 2 * (int)MIN(depth, DEEPEST_INDENT), "", level, name, device);
}

static void add_seconds(struct table *table, double ns)
{
    table_add(table, "%.6f", ns / 1e9);
}

/* Where a rank has children, its number and a thread's are not enough. */
static bool needs_pids(const struct summary *summary)
{
    return summary->run->processes->len > summary->ranks;
}

static void add_thread_time(struct table *table, struct thread_time time, bool with_pid)
{
    const struct process *process = time.lane->process;

    add_seconds(table, (double)time.ns);
    if (with_pid)
        table_add(table, "(%d, %u) pid %d", summary_rank(process), time.lane->number, process->pid);
    else
        table_add(table, "(%d, %u)", summary_rank(process), time.lane->number);
}

static void print_header(const struct summary *summary)
{
    g_autofree char *name = text_printable(summary->run->name);
    g_autofree char *duration = text_duration(summary->run->duration_ns);

    printf("%s   %u rank%s, ", name, summary->ranks, wording_plural(summary->ranks));
    if (summary->fewest_threads != summary->most_threads)
        printf("%u to ", summary->fewest_threads);
    printf("%u thread%s%s   %s\n", summary->most_threads, wording_plural(summary->most_threads),
           summary->ranks == 1 ? "" : " each", duration);
}

static void print_table(const struct summary *summary)
{
    struct table *table = table_new("lrrrrrlrl");

    puts("Inclusive seconds. mean_time and std_dev are over each rank's slowest thread.\n");
    table_add_words(table, "name", "ncalls", "nranks", "mean_time", "std_dev", "wallmax",
                    "(rank, thread)", "wallmin", "(rank, thread)", NULL);
    for (unsigned i = 0; i < summary->rows->len; i++) {
        const struct summary_row *row = summary_row(summary, i);

        if (i > 0 && row->kind != KIND_USER && row[-1].kind == KIND_USER)
            table_skip_row(table);
        add_name(table, row->kind, row->site, 0);
        table_add(table, "%" PRIu64, row->calls);
        table_add(table, "%u", row->ranks);
        add_seconds(table, row->mean_ns);
        add_seconds(table, row->std_dev_ns);
        add_thread_time(table, row->longest, needs_pids(summary));
        add_thread_time(table, row->shortest, needs_pids(summary));
    }
    table_print(table);
}

static void print_tree(const struct lane *lane, const GArray *nodes, void *summary)
{
    g_autofree char *number = g_strdup_printf("thread %u", lane->number);
    g_autofree char *name = text_printable(lane->name);

    printf("\nrank %d, %s", summary_rank(lane->process), number);
    if (needs_pids(summary))
        printf(", pid %d", lane->process->pid);
    if (!g_str_equal(name, number))
        printf(" (%s)", name);
    puts(nodes->len > 0 ? "" : ": nothing timed");
    if (nodes->len == 0)
        return;

    struct table *table = table_new("lrrrr");
    table_add_words(table, "  name", "calls", "total", "longest", "shortest", NULL);
    for (unsigned i = 0; i < nodes->len; i++) {
        const struct call_node *node = &g_array_index(nodes, struct call_node, i);

        add_name(table, node->total.kind, trace_site(lane->process->run->trace, node->total.site),
                 node->depth + 1);
        table_add(table, "%" PRIu64, node->total.count);
        add_seconds(table, (double)node->total.total_ns);
        add_seconds(table, (double)node->total.longest_ns);
        add_seconds(table, (double)node->total.shortest_ns);
    }
    table_print(table);
}

static void print_text(const struct summary *summary)
{
    print_header(summary);
    if (summary->rows->len == 0) {
        puts("No named region or OpenMP construct was recorded.");
        return;
    }
    print_table(summary);
    if (by_thread)
        visit_trees(summary, print_tree, (void *)summary);
}

/* One line for each way in which the totals fall short, however many ranks it affects. */
static void say_shortfalls(const struct run *run)
{
    const struct process *lost = NULL;
    const struct process *cut_off = NULL;

    for (unsigned i = run->processes->len; i-- > 0;) {
        const struct process *process = run_process(run, i);

        lost = process->totals_lost ? process : lost;
        cut_off = process->abrupt || process->running ? process : cut_off;
    }
    if (lost)
        cli_say("warning: the totals of %s cover only part of its run", lost->path);
    if (cut_off)
        cli_say("warning: %s %s; what was open is timed up to there", cut_off->path,
                cut_off->running ? "is still being written" : "ends abruptly");
}

static int run_summary(const struct invocation *invocation)
{
    struct trace *trace = cli_open(invocation->operands[0]);

    if (!trace)
        return EXIT_UNUSABLE;
    struct summary *summary = summary_new(cli_newest_run(trace));

    say_shortfalls(summary->run);
    if (as_json)
        print_json(summary);
    else
        print_text(summary);
    summary_free(summary);
    cli_close(trace);
    return EXIT_OK;
}

const struct command SUMMARY_COMMAND = {
    .name = "summary",
    .summary = "Time named regions and OpenMP sites across ranks and threads",
    .operands = "[TRACE]",
    .max_operands = 1,
    .options = OPTIONS,
    .details = "Covers the whole run, even if its timeline was truncated.\n",
    .examples = "  omptlog summary traces/\n"
                "  omptlog summary --threads app.4711.tlog\n",
    .run = run_summary,
};
