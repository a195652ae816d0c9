/* omptlog info: what a trace holds, process by process. */
#include <stdio.h>

#include "cli/cli.h"
#include "present/info/overview.h"
#include "present/info/ranks.h"

static gboolean as_json;
static gboolean everything;

static void describe_run(const struct run *run, json_object *processes)
{
    g_autoptr(GPtrArray) totals = run_totals(run, RECURSION_AS_STORED);
    g_autoptr(GArray) endings = rank_endings(run, totals);
    unsigned next_ending = 0;
    size_t first_lane = 0;

    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run_process(run, i);
        struct overview overview;

        overview_init(&overview, process,
                      totals->len ? (struct lane_totals **)totals->pdata + first_lane : NULL);
        first_lane += process->lanes->len;
        if (processes) {
            json_object *object = overview_json(&overview);

            if (endings->len > 0)
                json_put(object, "in_mpi", rank_endings_json(endings, process, &next_ending));
            json_object_array_add(processes, object);
        } else {
            if (i > 0 || run != trace_run(run->trace, 0))
                putchar('\n');
            overview_print(&overview, everything);
        }
        overview_clear(&overview);
    }
    if (!processes)
        rank_endings_print(endings);
}

static int run_info(const struct invocation *invocation)
{
    struct trace *trace = cli_open(invocation->operands[0]);

    if (!trace)
        return EXIT_UNUSABLE;
    json_object *processes = as_json ? json_object_new_array() : NULL;
    for (guint i = 0; i < trace->runs->len; i++)
        describe_run(trace_run(trace, i), processes);
    if (as_json) {
        json_object *root = json_object_new_object();

        json_put(root, "processes", processes);
        json_print(root);
    }
    cli_close(trace);
    return EXIT_OK;
}

static const GOptionEntry OPTIONS[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON, with times in seconds", NULL},
    {"all", 0, 0, G_OPTION_ARG_NONE, &everything, "List every site, and each thread's counts",
     NULL},
    {0},
};

const struct command INFO_COMMAND = {
    .name = "info",
    .summary = "Count what a trace holds, and show where a dead or hung program was",
    .operands = "[TRACE]",
    .max_operands = 1,
    .options = OPTIONS,
    .details = "Counts and times cover the whole run, even if its timeline was truncated. Times\n"
               "include whatever lies inside a span. Of a directory, every run is shown.\n",
    .examples = "  omptlog info                    the newest run here, even one still running\n"
                "  omptlog info --json app.tlog    for scripts\n",
    .run = run_info,
};
