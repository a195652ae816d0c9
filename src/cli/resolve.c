/* omptlog resolve: makes traces self-contained. */
#include <stdio.h>

#include "cli/cli.h"
#include "present/missing_lines.h"
#include "present/words.h"
#include "trace/resolve.h"

static gboolean force;

static const GOptionEntry OPTIONS[] = {
    {"force", 0, 0, G_OPTION_ARG_NONE, &force, "Take processes on other hosts to have ended"},
    {0},
};

static void print_coverage(const struct trace *trace, unsigned files)
{
    unsigned in_code = 0;
    unsigned with_line = 0;

    for (guint i = 1; i < trace->sites->len; i++) {
        in_code += !trace_site(trace, i)->name;
        with_line += trace_site(trace, i)->file != NULL;
    }
    printf("Resolved %u file%s: %u of %u site%s in code with a source line.\n", files,
           plural(files), with_line, in_code, plural(in_code));
    missing_lines_print(trace->sites, "");
}

/* Adds the number of files that were done to `resolved`. False if any could not be. */
static bool resolve_run(const struct run *run, unsigned *resolved)
{
    bool ok = true;

    if (run_process(run, 0)->classic) {
        cli_say("%s is a classic log, which has no sites to resolve", run_process(run, 0)->path);
        return true;
    }
    for (guint i = 0; i < run->processes->len; i++) {
        g_autoptr(GError) error = NULL;

        if (process_resolve(run_process(run, i), &(struct testimony){.has_ended = force}, &error)) {
            ++*resolved;
        } else {
            cli_fail(error);
            ok = false;
        }
    }
    return ok;
}

static int run_resolve(const struct invocation *invocation)
{
    struct trace *trace = cli_open(invocation->operands[0]);
    unsigned resolved = 0;
    int status = EXIT_OK;

    if (!trace)
        return EXIT_UNUSABLE;
    for (guint i = 0; i < trace->runs->len; i++)
        if (!resolve_run(trace_run(trace, i), &resolved))
            status = EXIT_UNUSABLE;
    if (resolved > 0)
        print_coverage(trace, resolved);
    cli_close(trace);
    return status;
}

const struct command RESOLVE_COMMAND = {
    .name = "resolve",
    .summary = "Store source lines in a trace, so that it reads anywhere",
    .operands = "[TRACE]",
    .max_operands = 1,
    .options = OPTIONS,
    .details = "Run it before you rebuild the program or copy the trace to another machine. It\n"
               "also merges the .live file that a killed process leaves, so that one file\n"
               "remains. 'omptlog run' does both by itself. Of a directory, every run is done.\n",
    .examples = "  omptlog resolve                 the newest run here\n"
                "  omptlog resolve traces/         all the ranks of a batch job\n",
    .run = run_resolve,
};
