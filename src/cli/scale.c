/* omptlog scale: why is it not faster on more threads? */
#include "cli/scale.h"

#include "cli/cli.h"
#include "cli/html_output.h"
#include "present/html/documents.h"
#include "present/scale/pages.h"
#include "present/terminal.h"
#include "present/words.h"

static gboolean as_json;
static gboolean all_findings;
static char *html_path;

static const GOptionEntry OPTIONS[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON, with times in seconds", NULL},
    HTML_OPTION(&html_path),
    {"all", 0, 0, G_OPTION_ARG_NONE, &all_findings, "List every finding", NULL},
    {0},
};

static void print_page(FILE *out, const struct run_series *series)
{
    struct page *page = scale_page(series, all_findings);

    page_print(page, out);
    page_free(page);
}

bool scale_print_series(FILE *out, const struct trace *trace)
{
    struct run_series *series = series_new(trace, NULL);
    const bool is_telling = series && series_is_telling(series);

    if (is_telling)
        print_page(out, series);
    series_free(series);
    return is_telling;
}

static int refuse_one_count(const struct run_series *series, const char *path)
{
    const unsigned threads = series_last(series)->threads;
    const bool has_others = series->unlike + series->failed->len > 0;

    return cli_usage_error(&SCALE_COMMAND,
                           "%s holds runs on %u thread%s only%s. Record a series with: omptlog run "
                           "--threads 1,2,4 -o DIR PROGRAM",
                           path, threads, plural(threads),
                           has_others ? ", but for those that failed or are unlike the newest"
                                      : "");
}

static int show(const struct run_series *series)
{
    if (as_json)
        json_print(scale_json(series));
    else if (!html_output_is_stdout(html_path))
        print_page(stdout, series);
    return html_path ? html_output_write(html_path, scale_html(series)) : EXIT_OK;
}

static int run_scale(const struct invocation *invocation)
{
    if (!html_output_check(invocation->command, html_path, as_json))
        return EXIT_USAGE;
    const char *path = invocation->operands[0];
    struct trace *trace = cli_open(path ? path : ".");
    g_autoptr(GError) error = NULL;
    int status = EXIT_OK;

    if (!trace)
        return EXIT_UNUSABLE;
    struct run_series *series = series_new(trace, &error);

    if (!series)
        status = cli_fail(error);
    else if (!series_is_telling(series))
        status = refuse_one_count(series, path ? path : "this directory");
    else
        status = show(series);
    series_free(series);
    cli_close(trace);
    return status;
}

const struct command SCALE_COMMAND = {
    .name = "scale",
    .summary = "Say why a program is not faster on more threads",
    .operands = "[TRACE]",
    .max_operands = 1,
    .options = OPTIONS,
    .details = "TRACE is a directory of runs on different numbers of threads or ranks, by\n"
               "default this one. The newest run counts, and those like it that did not fail.\n",
    .examples = "  omptlog run --threads 1,2,4,8 --repeat 3 -o series ./app\n"
                "  omptlog scale --json series\n",
    .run = run_scale,
};
