/* omptlog report */
#include "cli/report.h"

#include <string.h>
#include <unistd.h>

#include "analysis/report.h"
#include "cli/cli.h"
#include "cli/html_output.h"
#include "present/html/documents.h"
#include "present/report/pages.h"
#include "present/terminal.h"
#include "present/words.h"
#include "trace/text.h"

enum { PROGRESS_AFTER_US = 1000000, SITES_SUGGESTED = 8 };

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

/* Whether the path ends in these whole components. */
static bool path_ends_with(const char *path, const char *end)
{
    size_t extra = strlen(path) - strlen(end);

    return g_str_has_suffix(path, end) && (extra == 0 || path[extra - 1] == '/');
}

static bool is_in_file(const struct site *site, const char *file)
{
    if (!site->file)
        return false;
    g_autofree char *typed = g_canonicalize_filename(file, NULL);
    g_autofree char *recorded = g_canonicalize_filename(site->file, "/");

    return path_ends_with(recorded, file) || strcmp(typed, recorded) == 0;
}

/* A site is named as the report prints it, or with more of its path. */
static bool is_named(const struct site_profile *profile, const struct site *site, const char *name)
{
    g_autofree char *title = site_title(profile);
    g_autofree char *label = site_label(site);
    g_autofree char *line = g_strdup_printf(":%u", site->line);

    if (strcmp(label, name) == 0 || strcmp(title, name) == 0)
        return true;
    if (!g_str_has_suffix(name, line))
        return false;
    g_autofree char *file = g_strndup(name, strlen(name) - strlen(line));
    return is_in_file(site, file);
}

/* Or as a finding does, by the user's call. */
static bool has_name(const struct report *report, const struct site_profile *profile,
                     const char *name)
{
    for (size_t i = 0; i < report->findings->len; i++) {
        const struct finding *finding = finding_at(report_finding(report, i), profile->site);

        if (finding && finding->profile && is_named(profile, finding_line(finding), name))
            return true;
    }
    return is_named(profile, profile->site, name);
}

static int refuse_site(const struct report *report, const char *name)
{
    const char *colon = strrchr(name, ':');
    g_autofree char *file = colon ? g_strndup(name, (size_t)(colon - name)) : g_strdup(name);
    g_autoptr(GString) others = g_string_new(NULL);
    int count = 0;

    for (size_t i = 0; i < report->sites->len && count < SITES_SUGGESTED; i++) {
        const struct site *site = report_site(report, i)->site;

        if (is_in_file(site, file))
            g_string_append_printf(others, "%s%u", count++ ? ", " : "", site->line);
    }
    if (count > 0)
        return cli_usage_error(&REPORT_COMMAND,
                               "no construct is at '%s'. In that file, try line %s.", name,
                               others->str);
    return cli_usage_error(&REPORT_COMMAND, "no site is at '%s'. --all lists the sites.", name);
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
    g_autoptr(GPtrArray) sites = wanted_site ? g_ptr_array_new() : NULL;

    for (size_t i = 0; sites && i < report->sites->len; i++)
        if (has_name(report, report_site(report, i), g_strstrip(wanted_site)))
            g_ptr_array_add(sites, report->sites->pdata[i]);
    if (sites && sites->len == 0)
        return refuse_site(report, wanted_site);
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
