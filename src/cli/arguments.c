#include "cli/arguments.h"

#include <stdio.h>
#include <string.h>

#include "trace/text.h"

enum { MAX_WORD = 32, MAX_TYPOS = 2, HELP_COLUMN = 24 };

static struct {
    char *from;
    char *to;
    gboolean help;
} common;

static const GOptionEntry RANGE_OPTIONS[] = {
    {"from", 0, 0, G_OPTION_ARG_FILENAME, &common.from,
     "Begin this long into the run: 0.25, 250ms, 40us", "TIME"},
    {"to", 0, 0, G_OPTION_ARG_FILENAME, &common.to, "End this long into the run", "TIME"},
    {0},
};

static const GOptionEntry HELP_OPTIONS[] = {
    {"help", 'h', 0, G_OPTION_ARG_NONE, &common.help, "Show this help", NULL},
    {0},
};

static void add_options(GArray *all, const GOptionEntry *options)
{
    for (; options && options->long_name; options++)
        g_array_append_vals(all, options, 1);
}

static GArray *all_options(const struct command *command)
{
    GArray *all = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));

    add_options(all, command->options);
    add_options(all, command->takes_range ? RANGE_OPTIONS : NULL);
    add_options(all, HELP_OPTIONS);
    return all;
}

static void print_option(const GOptionEntry *option)
{
    g_autoptr(GString) flags = g_string_new(NULL);

    if (option->short_name)
        g_string_append_printf(flags, "-%c, ", option->short_name);
    g_string_append_printf(flags, "--%s", option->long_name);
    if (option->arg_description)
        g_string_append_printf(flags, " %s", option->arg_description);
    printf("  %-*s %s\n", HELP_COLUMN - 3, flags->str, option->description);
}

void arguments_print_help(const struct command *command)
{
    g_autoptr(GArray) options = all_options(command);

    printf("Usage: omptlog %s [OPTION...] %s\n%s.\n\nOptions:\n", command->name, command->operands,
           command->summary);
    for (guint i = 0; i < options->len; i++)
        print_option(&g_array_index(options, GOptionEntry, i));
    if (command->details)
        printf("\n%s", command->details);
    printf("\nExamples:\n%s", command->examples);
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t cost[MAX_WORD + 1][MAX_WORD + 1] = {0};
    size_t rows = strnlen(a, MAX_WORD);
    size_t columns = strnlen(b, MAX_WORD);

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;

            if (i > 0 && j > 0) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *arguments_suggest(const char *typed, const char *const *words)
{
    g_autofree char *lower = g_ascii_strdown(typed, -1);
    size_t least = MIN(MAX_TYPOS, strlen(lower) / 2) + 1;
    const char *best = NULL;

    for (; *words; words++) {
        size_t distance = g_str_has_prefix(*words, lower) ? MIN(1, edit_distance(lower, *words))
                                                          : edit_distance(lower, *words);

        if (distance < least) {
            least = distance;
            best = *words;
        }
    }
    return best;
}

static int refuse_option(const struct command *command, const GArray *options, const GError *error)
{
    const char *flag = strstr(error->message, " --");
    const char *meant = NULL;

    if (flag && g_error_matches(error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION)) {
        g_autofree char *typed = g_strndup(flag + 3, strcspn(flag + 3, "="));
        g_autofree const char **names = g_new0(const char *, options->len + 1);

        for (guint i = 0; i < options->len; i++)
            names[i] = g_array_index(options, GOptionEntry, i).long_name;
        meant = arguments_suggest(typed, names);
    }
    if (meant)
        return cli_usage_error(command, "%s. Did you mean --%s?", error->message, meant);
    return cli_usage_error(command, "%s", error->message);
}

static int read_range(const struct command *command, struct interval *range)
{
    g_autoptr(GError) error = NULL;

    *range = (struct interval){0, INT64_MAX};
    if (common.from && !text_parse_time(common.from, &range->start_ns, &error))
        return cli_usage_error(command, "--from: %s", error->message);
    if (common.to && !text_parse_time(common.to, &range->end_ns, &error))
        return cli_usage_error(command, "--to: %s", error->message);
    if (range->start_ns >= range->end_ns)
        return cli_usage_error(command, "--to %s is not later than --from %s", common.to,
                               common.from ? common.from : "0");
    return EXIT_OK;
}

static int check_operands(const struct invocation *invocation)
{
    const struct command *command = invocation->command;

    if (invocation->count < command->min_operands)
        return cli_usage_error(command, "%s needs %s", command->name, command->operands);
    if (invocation->count > command->max_operands)
        return cli_usage_error(command, "%s takes %s, so '%s' is one too many", command->name,
                               command->operands, invocation->operands[command->max_operands]);
    return EXIT_OK;
}

/* GLib leaves the "--" among the operands whenever one of them starts with a dash. */
static void drop_separator(const struct command *command, char **operands)
{
    for (char **at = operands; *at; at++) {
        if (strcmp(*at, "--") == 0) {
            g_free(*at);
            memmove(at, at + 1, (g_strv_length(at + 1) + 1) * sizeof *at);
            return;
        }
        if (command->starts_program)
            return;
    }
}

int arguments_invoke(const struct command *command, char **argv)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GArray) options = all_options(command);
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words = g_strdupv(argv);

    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_strict_posix(context, command->starts_program);
    g_option_context_add_main_entries(context, &g_array_index(options, GOptionEntry, 0), NULL);
    if (!g_option_context_parse_strv(context, &words, &error))
        return refuse_option(command, options, error);
    if (common.help) {
        arguments_print_help(command);
        return EXIT_OK;
    }
    drop_separator(command, words + 1);

    struct invocation invocation = {command, words + 1, g_strv_length(words + 1)};
    int status = check_operands(&invocation);
    if (status == EXIT_OK)
        status = read_range(command, &invocation.range);
    return status == EXIT_OK ? command->run(&invocation) : status;
}
