/* omptlog summary: GPTL's table of named regions and OpenMP sites, and each thread's call tree. */
#include "cli/cli.h"
#include "present/summary/print.h"

static gboolean as_json;
static gboolean by_thread;

static const GOptionEntry OPTIONS[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON"},
    {"threads", 0, 0, G_OPTION_ARG_NONE, &by_thread, "Add each thread's call tree"},
    {0},
};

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
                cut_off->out_of_sight ? "is unfinished"
                : cut_off->running    ? "is still being written"
                                      : "ends abruptly");
}

static int run_summary(const struct invocation *invocation)
{
    struct trace *trace = cli_open(invocation->operands[0]);

    if (!trace)
        return EXIT_UNUSABLE;
    struct summary *summary = summary_new(cli_newest_run(trace), RECURSION_AS_STORED);

    say_shortfalls(summary->run);
    if (as_json)
        summary_print_json(summary, by_thread);
    else
        summary_print_text(summary, by_thread);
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
