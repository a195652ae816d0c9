#include "cli/cli.h"

#include <stdio.h>

#include "present/words.h"
#include "trace/text.h"

void cli_say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *shown = text_printable(message);
    fflush(stdout);
    fprintf(stderr, "omptlog: %s\n", shown);
}

int cli_fail(const GError *error)
{
    cli_say("%s", error->message);
    return EXIT_UNUSABLE;
}

int cli_usage_error(const struct command *command, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    cli_say("%s", message);
    fprintf(stderr, "Try 'omptlog %s%s--help'.\n", command ? command->name : "",
            command ? " " : "");
    return EXIT_USAGE;
}

static void say_warnings(struct trace *trace)
{
    g_auto(GStrv) warnings = trace_take_warnings(trace);

    for (char **warning = warnings; warning && *warning; warning++)
        cli_say("warning: %s", *warning);
}

struct trace *cli_open(const char *path)
{
    g_autoptr(GError) error = NULL;
    struct trace *trace = trace_open(&path, path ? 1 : 0, &error);

    if (!trace) {
        cli_fail(error);
        return NULL;
    }
    if (!path)
        cli_say("reading the newest run here, %s", run_process(trace_newest_run(trace), 0)->path);
    say_warnings(trace);
    return trace;
}

void cli_close(struct trace *trace)
{
    say_warnings(trace);
    trace_free(trace);
}

struct run *cli_newest_run(const struct trace *trace)
{
    struct run *run = trace_newest_run(trace);

    if (trace->runs->len > 1)
        cli_say("reading the newest of %u runs, %s", trace->runs->len, run_process(run, 0)->path);
    return run;
}

void cli_say_truncation(const struct run *run)
{
    const struct process *process = run_first_truncated(run);
    g_autofree char *truncation = process ? process_truncation_text(process) : NULL;

    if (truncation)
        cli_say("warning: %s was %s", process->path, truncation);
}

bool cli_check_range(const struct invocation *invocation, const struct run *run)
{
    if (invocation->range.start_ns <= run->duration_ns)
        return true;
    g_autofree char *from = text_duration(invocation->range.start_ns);
    g_autofree char *duration = text_duration(run->duration_ns);

    cli_usage_error(invocation->command, "--from %s is after the end of the run, which took %s",
                    from, duration);
    return false;
}
