/* omptlog export: writes a trace in another tool's format. */
#include <string.h>
#include <sys/stat.h>

#include "base/options.h"
#include "cli/cli.h"
#include "export/export.h"
#include "export/stream.h"
#include "format/settings.h"

#define FORMAT_NAMES "perfetto, otf2, sqlite or csv"

static char *format_name;
static char *output;
static volatile sig_atomic_t caught_signal;

static const GOptionEntry OPTIONS[] = {
    {"format", 'f', 0, G_OPTION_ARG_FILENAME, &format_name, FORMAT_NAMES, "FORMAT"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
     "Where to write; .gz compresses, - is stdout", "OUT"},
    {0},
};

static const struct export_format *find_format(const struct command *command)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (const struct export_format *format = EXPORT_FORMATS; format->name; format++) {
        if (g_ascii_strcasecmp(format->name, format_name) == 0)
            return format;
        g_ptr_array_add(names, (void *)format->name);
    }
    g_ptr_array_add(names, NULL);

    const char *meant = options_suggest(format_name, (const char *const *)names->pdata);
    if (meant)
        cli_usage_error(command, "'%s' is not a format. Did you mean '%s'?", format_name, meant);
    else
        cli_usage_error(command, "'%s' is not a format: expected " FORMAT_NAMES, format_name);
    return NULL;
}

/* NULL, after a usage error, unless the options fit together. */
static const struct export_format *chosen_format(const struct invocation *invocation)
{
    const struct command *command = invocation->command;
    bool has_range = invocation->range.start_ns > 0 || invocation->range.end_ns < INT64_MAX;

    if (!format_name) {
        cli_usage_error(command, "--format is missing: " FORMAT_NAMES);
        return NULL;
    }
    const struct export_format *format = find_format(command);

    if (!format)
        return NULL;
    if (!output || !*output)
        cli_usage_error(command, "-o is missing: name the file to write");
    else if (g_str_has_suffix(output, TRACE_SUFFIX))
        cli_usage_error(command, "-o names the file to write, and %s is the name of a trace",
                        output);
    else if (!format->stream && strcmp(output, "-") == 0)
        cli_usage_error(command, "%s cannot be written to standard output", format->name);
    else if (!format->stream && g_str_has_suffix(output, GZIP_SUFFIX))
        cli_usage_error(command, "%s cannot be compressed as it is written: leave out " GZIP_SUFFIX,
                        format->name);
    else if (format->every_run && has_range)
        cli_usage_error(command, "%s takes whole runs, without --from or --to", format->name);
    else
        return format;
    return NULL;
}

static bool same_file(const char *one, const char *other)
{
    struct stat a;
    struct stat b;

    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool overwrites_trace(const struct trace *trace)
{
    for (unsigned r = 0; r < trace->runs->len; r++)
        for (unsigned p = 0; p < trace_run(trace, r)->processes->len; p++)
            if (same_file(output, run_process(trace_run(trace, r), p)->path))
                return true;
    return false;
}

static void catch_signal(int number)
{
    caught_signal = number;
}

/* Turns what would end us in mid-file into a failed export, which cleans up after itself. */
static void catch_signals(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};

    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction action = {.sa_handler = catch_signal, .sa_flags = SA_RESETHAND};

        if (signal(signals[i], SIG_IGN) != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
}

static void say_warning(const char *message)
{
    cli_say("warning: %s", message);
}

static int export_trace(const struct invocation *invocation, const struct export_format *format,
                        const struct trace *trace)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    struct export_job job = {
        .run = format->every_run ? trace_newest_run(trace) : cli_newest_run(trace),
        .path = output,
        .from_ns = invocation->range.start_ns,
        .to_ns = invocation->range.end_ns,
        .stop = &caught_signal,
        .notes = notes,
        .warn = say_warning,
    };

    if (overwrites_trace(trace))
        return cli_usage_error(invocation->command, "-o %s would overwrite the trace", output);
    if (!cli_check_range(invocation, job.run))
        return EXIT_USAGE;
    for (unsigned i = 0; i < trace->runs->len; i++)
        if (format->every_run || trace_run(trace, i) == job.run)
            cli_say_truncation(trace_run(trace, i));

    catch_signals();
    if (!format->write(&job, &error))
        return cli_fail(error);
    for (unsigned i = 0; i < notes->len; i++)
        cli_say("%s", (const char *)notes->pdata[i]);
    return EXIT_OK;
}

static int run_export(const struct invocation *invocation)
{
    const struct export_format *format = chosen_format(invocation);

    if (!format)
        return EXIT_USAGE;
    if (!format->write) {
        cli_say("this omptlog was built without %s; install its library and build with "
                "-D%s=enabled",
                format->name, format->name);
        return EXIT_UNUSABLE;
    }
    struct trace *trace = cli_open(invocation->operands[0]);
    if (!trace)
        return EXIT_UNUSABLE;
    int status = export_trace(invocation, format, trace);

    cli_close(trace);
    if (caught_signal)
        raise(caught_signal);
    return status;
}

const struct command EXPORT_COMMAND = {
    .name = "export",
    .summary = "Write a trace for Perfetto, OTF2 tools, SQLite or a spreadsheet",
    .operands = "--format FORMAT -o OUT [TRACE]",
    .max_operands = 1,
    .options = OPTIONS,
    .takes_range = true,
    .details = "Formats:\n"
               "  perfetto  Trace Event JSON, for ui.perfetto.dev\n"
               "  otf2      an archive in the directory OUT, or named OUT if that ends in .otf2\n"
               "  sqlite    every run of TRACE is added to the database OUT, once\n"
               "  csv       one row for each span\n",
    .examples = "  omptlog export --format perfetto -o app.json.gz\n"
                "  omptlog export --format sqlite -o study.db runs/\n"
                "  omptlog export --format csv --to 250ms -o - app.4711.tlog | less\n",
    .run = run_export,
};
