/* omptlog report */
#include "cli/report.h"

#include <string.h>
#include <unistd.h>

#include "analysis/report.h"
#include "cli/cli.h"
#include "cli/html_output.h"
#include "cli/site_option.h"
#include "present/html/documents.h"
#include "present/report/pages.h"
#include "present/terminal.h"

enum { PROGRESS_AFTER_US = 1000000 };

static gboolean as_json;
static gboolean all_sites;
static char *wanted_site;
static char *html_path;

static const GOptionEntry OPTIONS[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON, with times in seconds", NULL},
    HTML_OPTION(&html_path),
    {"site", 0, 0, G_OPTION_ARG_FILENAME, &wanted_site, "Show one site in depth", "FILE:LINE"},
    {"all", 0, 0, G_OPTION_ARG_NONE, &all_sites, "List every finding, site and thread", NULL},
    {0},
};

struct progress {
    int64_t started_us;
    int shown; /* per cent; -1 before the first */
};

static void show_progress(double fraction, void *context)
{
    struct progress *progress = context;
    int percent = (int)(100 * fraction);

    if (percent != progress->shown &&
        g_get_monotonic_time() - progress->started_us >= PROGRESS_AFTER_US) {
        fprintf(stderr, "\rAnalysing... %d%%", percent);
        progress->shown = percent;
    }
}

/* `grid` may be NULL. */
static struct report *analyse(const struct run *run, struct interval range,
                              struct activity_grid *grid, GError **error)
{
    struct progress progress = {g_get_monotonic_time(), -1};
    struct report_options options = {.from_ns = range.start_ns,
                                     .to_ns = range.end_ns,
                                     .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
                                     .context = &progress,
                                     .top_sites = as_json || !wanted_site,
                                     .delays = grid ? activity_grid_observer(grid)
                                                    : (struct delay_observer){0}};
    struct report *report = report_new(run, &options, error);

    if (progress.shown >= 0)
        fprintf(stderr, "\r%*s\r", (int)strlen("Analysing... 100%"), "");
    return report;
}

static void print_and_free(struct page *page, FILE *out)
{
    page_print(page, out);
    page_free(page);
}

bool report_print_run(FILE *out, const struct run *run, GError **error)
{
    struct report *report = analyse(run, (struct interval){0, INT64_MAX}, NULL, error);

    if (!report)
        return false;
    print_and_free(report_page(report, false), out);
    report_free(report);
    return true;
}

/* `sites` are those of --site, or NULL. */
static void print_report(const struct report *report, const GPtrArray *sites)
{
    if (as_json) {
        json_print(report_json(report, sites ? sites : all_sites ? report->sites : NULL));
    } else if (sites) {
        for (size_t i = 0; i < sites->len; i++)
            print_and_free(site_page(report, sites->pdata[i]), stdout);
    } else {
        struct page *page = report_page(report, all_sites);

        if (all_sites)
            page_add_tables(page, report);
        print_and_free(page, stdout);
    }
}

static int show(const struct report *report, struct activity_grid *grid)
{
    g_autoptr(GPtrArray) sites =
        wanted_site ? site_option_find(report, g_strstrip(wanted_site)) : NULL;

    if (sites && sites->len == 0)
        return site_option_refuse(report, wanted_site);
    if (!html_output_is_stdout(html_path))
        print_report(report, sites);
    if (!html_path)
        return EXIT_OK;
    if (sites)
        return html_output_write(html_path, sites_html(report, sites));
    activity_grid_fill(grid, report->calls);
    return html_output_write(html_path, report_html(report, grid));
}

static int report_on(const struct invocation *invocation, const struct run *run)
{
    g_autoptr(GError) error = NULL;

    if (!cli_check_range(invocation, run))
        return EXIT_USAGE;
    struct activity_grid *grid = html_path ? activity_grid_new(run, invocation->range) : NULL;
    struct report *report = analyse(run, invocation->range, grid, &error);
    int status = report ? show(report, grid) : cli_fail(error);

    report_free(report);
    activity_grid_free(grid);
    return status;
}

static int run_report(const struct invocation *invocation)
{
    if (!html_output_check(invocation->command, html_path, as_json))
        return EXIT_USAGE;
    struct trace *trace = cli_open(invocation->operands[0]);

    if (!trace)
        return EXIT_UNUSABLE;
    int status = report_on(invocation, cli_newest_run(trace));

    cli_close(trace);
    return status;
}

const struct command REPORT_COMMAND = {
    .name = "report",
    .summary = "Say which line loses time, why, and what a fix would gain",
    .operands = "[TRACE]",
    .max_operands = 1,
    .options = OPTIONS,
    .takes_range = true,
    .details = "A loss is listed from 2% of the time analysed and 10 ms.\n",
    .examples = "  omptlog report\n"
                "  omptlog report --html report.html\n"
                "  omptlog report --site solve.c:212 app.4711.tlog\n"
                "  omptlog report --from 2s --to 2.5s --json traces/\n",
    .run = run_report,
};
