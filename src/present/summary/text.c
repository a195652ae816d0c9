/* The summary for people. */
#include <inttypes.h>
#include <stdio.h>

#include "analysis/summary/call_tree.h"
#include "present/summary/print.h"
#include "present/table.h"
#include "present/words.h"
#include "trace/text.h"

enum { DEEPEST_INDENT = 16 };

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

    printf("%s   %u rank%s, ", name, summary->ranks, plural(summary->ranks));
    if (summary->fewest_threads != summary->most_threads)
        printf("%u to ", summary->fewest_threads);
    printf("%u thread%s%s   %s\n", summary->most_threads, plural(summary->most_threads),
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

static void print_tree(const struct summary *summary, unsigned index)
{
    const struct lane *lane = summary->lanes->pdata[index];
    const struct trace *trace = summary->run->trace;
    g_autoptr(GArray) nodes = call_tree_new(trace, summary->totals->pdata[index]);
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

        add_name(table, node->total.kind, trace_site(trace, node->total.site), node->depth + 1);
        table_add(table, "%" PRIu64, node->total.count);
        add_seconds(table, (double)node->total.total_ns);
        add_seconds(table, (double)node->total.longest_ns);
        add_seconds(table, (double)node->total.shortest_ns);
    }
    table_print(table);
}

void summary_print_text(const struct summary *summary, bool with_trees)
{
    print_header(summary);
    if (summary->rows->len == 0) {
        puts("No named region or OpenMP construct was recorded.");
        return;
    }
    print_table(summary);
    for (unsigned i = 0; with_trees && i < summary->lanes->len; i++)
        print_tree(summary, i);
}
