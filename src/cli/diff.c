/* omptlog diff: did my change help? */
#include <math.h>

#include "cli/cli.h"
#include "cli/html_output.h"
#include "present/diff/pages.h"
#include "present/html/documents.h"
#include "present/terminal.h"

static gboolean as_json;
static gboolean show_all;
static char *gate_text;
static char *html_path;

static const GOptionEntry OPTIONS[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON"},
    HTML_OPTION(&html_path),
    {"all", 0, 0, G_OPTION_ARG_NONE, &show_all, "List every site and named region"},
    {"fail-above", 0, 0, G_OPTION_ARG_FILENAME, &gate_text,
     "Exit with 3 if NEW is surely more than this much slower", "PERCENT"},
    {0},
};

/* Reads "5", "2.5%" or " 5 % ". */
static bool parse_percent(const char *text, double *percent)
{
    char *end = NULL;

    *percent = g_ascii_strtod(text, &end);
    g_autofree char *unit = g_strstrip(g_strdup(end));
    return end != text && isfinite(*percent) && (!*unit || g_str_equal(unit, "%"));
}

static unsigned whole_runs(const struct run_set *set)
{
    return set->selection.whole ? run_set_size(set) : 0;
}

static void show(const struct invocation *invocation, const struct comparison *comparison)
{
    if (as_json) {
        json_print(diff_json(comparison));
        return;
    }
    struct page *page =
        diff_page(comparison, invocation->operands[0], invocation->operands[1], show_all);

    page_print(page, stdout);
    page_free(page);
}

static int conclude(const struct invocation *invocation, const struct comparison *comparison,
                    double gate_percent)
{
    g_auto(GStrv) warnings = diff_warnings(comparison);

    for (char **warning = warnings; *warning; warning++)
        cli_say("warning: %s", *warning);
    if (gate_text && !comparison->change.has_interval)
        return cli_usage_error(invocation->command,
                               "--fail-above needs %d finished runs a side, and there are %u and "
                               "%u. Record them with: omptlog run --repeat 5 -o DIR PROGRAM",
                               FEWEST_RUNS, whole_runs(comparison->old),
                               whole_runs(comparison->new));
    if (!html_output_is_stdout(html_path))
        show(invocation, comparison);
    if (html_path && html_output_write(html_path, diff_html(comparison, invocation->operands[0],
                                                            invocation->operands[1])) != EXIT_OK)
        return EXIT_UNUSABLE;
    if (!gate_text || comparison->change.low_percent <= gate_percent)
        return EXIT_OK;
    cli_say("the change is at least %+.1f%%, which is above the limit of %g%%",
            comparison->change.low_percent, gate_percent);
    return EXIT_GATE;
}

static int run_diff(const struct invocation *invocation)
{
    double gate_percent = 0;

    if (gate_text && !parse_percent(gate_text, &gate_percent))
        return cli_usage_error(invocation->command,
                               "--fail-above '%s' is not a percentage: expected 5 or 2.5%%",
                               gate_text);
    if (!html_output_check(invocation->command, html_path, as_json))
        return EXIT_USAGE;
    struct trace *old = cli_open(invocation->operands[0]);
    struct trace *new = old ? cli_open(invocation->operands[1]) : NULL;
    int status = EXIT_UNUSABLE;

    if (new) {
        g_autoptr(GError) error = NULL;
        struct comparison *comparison = comparison_new(old, new, &error);

        status = comparison ? conclude(invocation, comparison, gate_percent) : cli_fail(error);
        g_clear_pointer(&comparison, comparison_free);
        cli_close(new);
    }
    if (old)
        cli_close(old);
    return status;
}

const struct command DIFF_COMMAND = {
    .name = "diff",
    .summary = "Say whether a change helped: overall, by class and by site",
    .operands = "OLD NEW",
    .min_operands = 2,
    .max_operands = 2,
    .options = OPTIONS,
    .details = "OLD and NEW are traces, usually directories. The samples in each are its\n"
               "newest run and those like it, if they did not fail.\n"
               "The verdict is faster, slower, same (within 2%) or undecided, with 95%\n"
               "confidence. It needs three runs a side.\n",
    .examples = "  omptlog run --repeat 5 -o before ./app\n"
                "  omptlog run --repeat 5 -o after ./app\n"
                "  omptlog diff before after\n"
                "  omptlog diff --html change.html before after\n"
                "  omptlog diff --fail-above 5 before after\n",
    .run = run_diff,
};
