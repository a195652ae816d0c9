#include "cli/run/after_exit.h"

#include <sys/wait.h>

#include "cli/cli.h"
#include "cli/report.h"
#include "cli/run/launch_facts.h"
#include "cli/scale.h"
#include "format/settings.h"
#include "trace/resolve.h"

static struct trace *open_all(const GPtrArray *paths, GError **error)
{
    return trace_open((const char *const *)paths->pdata, paths->len, error);
}

/* A program that went on by `exec` left an earlier trace with the same pid. */
static bool is_the_child(const struct run *run, guint index, const struct ending *ending)
{
    for (guint later = index + 1; later < run->processes->len; later++)
        if (run_process(run, later)->pid == ending->pid)
            return false;
    return run_process(run, index)->pid == ending->pid &&
           g_str_equal(run_process(run, index)->host, g_get_host_name());
}

static void resolve(const struct process *process, bool is_child, const GByteArray *launch_facts,
                    const struct ending *ending)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GByteArray) facts =
        g_byte_array_append(g_byte_array_new(), launch_facts->data, launch_facts->len);

    /* A program that is told to stop may do so with status 0. */
    launch_facts_add_exit(facts, ATTRIBUTE_LAUNCH_EXIT,
                          ending->status == 0 ? W_EXITCODE(0, ending->interruption)
                                              : ending->status);
    if (is_child)
        launch_facts_add_exit(facts, ATTRIBUTE_EXIT, ending->status);
    if (process->running && !process->out_of_sight)
        cli_say("process %d is still running. When it has ended: omptlog resolve %s", process->pid,
                process->path);
    else if (!process_resolve(process,
                              &(struct testimony){is_child ? ending->epoch_ns : 0, .facts = facts},
                              &error))
        cli_fail(error);
}

void after_exit_resolve(const GPtrArray *paths, const GByteArray *launch_facts,
                        const struct ending *ending)
{
    g_autoptr(GError) error = NULL;
    struct trace *trace = open_all(paths, &error);

    if (!trace) {
        cli_fail(error);
        return;
    }
    for (guint i = 0; i < trace->runs->len; i++) {
        const struct run *run = trace_run(trace, i);

        for (guint j = 0; j < run->processes->len; j++)
            resolve(run_process(run, j), is_the_child(run, j, ending), launch_facts, ending);
    }
    cli_close(trace);
}

/* A process that dies says nothing itself. */
static void say_abrupt(const struct run *run, const struct ending *ending)
{
    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run_process(run, i);
        bool killed = process->pid == ending->pid && WIFSIGNALED(ending->status);
        g_autofree char *how =
            killed ? g_strdup_printf("was killed by signal %d (%s)", WTERMSIG(ending->status),
                                     g_strsignal(WTERMSIG(ending->status)))
                   : g_strdup("ended abruptly");

        if (process->abrupt) {
            cli_say("%s %s. To see where each thread was: omptlog info %s", process->program, how,
                    process->path);
            return;
        }
    }
}

/* The jobs that the program launched are runs of their own. */
static const struct run *longest_run(const struct trace *trace)
{
    const struct run *longest = trace_newest_run(trace);

    for (guint i = 0; i < trace->runs->len; i++)
        if (trace_run(trace, i)->duration_ns > longest->duration_ns)
            longest = trace_run(trace, i);
    if (trace->runs->len > 1)
        cli_say("reading the longest of %u runs, %s", trace->runs->len,
                run_process(longest, 0)->path);
    return longest;
}

/* No rank can know that the others have ended, so none reports on the run. */
static void point_to_report(const struct output *output)
{
    g_autofree char *name = g_strconcat(output->stem ? output->stem : "", TRACE_SUFFIX, NULL);
    g_autofree char *path = output->stem ? output_path(output, name) : g_strdup(output->directory);

    cli_say("for the report on all ranks: omptlog report %s", path);
}

void after_exit_report(const GPtrArray *paths, const struct output *output,
                       const struct ending *ending)
{
    const struct launch *launch = output->launch;
    g_autoptr(GError) error = NULL;
    struct trace *trace = open_all(paths, NULL);

    if (!trace)
        return;
    /* Resolving has said these already. */
    g_strfreev(trace_take_warnings(trace));

    const struct run *run = longest_run(trace);
    say_abrupt(run, ending);
    if (!launch || launch->rank == 0) {
        if (launch && launch->ranks != 1)
            point_to_report(output);
        else if (!report_print_run(stderr, run, &error))
            cli_fail(error);
    }
    cli_close(trace);
}

/* A directory that was named for the series may hold earlier parts of it. */
bool after_exit_scale(const GPtrArray *paths, const struct output *output)
{
    const char *directory = output->directory;

    if (output->stem || (output->launch && output->launch->ranks != 1))
        return false;
    struct trace *trace =
        g_str_equal(directory, ".") ? open_all(paths, NULL) : trace_open(&directory, 1, NULL);

    if (!trace)
        return false;
    /* Resolving has said those of these runs already. */
    g_strfreev(trace_take_warnings(trace));

    const bool is_series = scale_print_series(stderr, trace);

    cli_close(trace);
    return is_series;
}
