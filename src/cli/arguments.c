#include "cli/arguments.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "trace/text.h"

enum { MAX_WORD = 32, MAX_TYPOS = 2, HELP_COLUMN = 24 };
/* What getopt_long returns. */
enum { OPERAND = 1, FIRST_LONG = 256 };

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

static int refuse_option(const struct command *command, const GArray *options, const char *word)
{
    const char *name = word + strspn(word, "-");
    g_autofree char *typed = g_strndup(name, strcspn(name, "="));
    g_autofree const char **names = g_new0(const char *, options->len + 1);

    for (guint i = 0; i < options->len; i++)
        names[i] = g_array_index(options, GOptionEntry, i).long_name;
    const char *meant = arguments_suggest(typed, names);

    if (!meant)
        return cli_usage_error(command, "%s is not an option", word);
    if (g_str_has_prefix(word, "--") && strcmp(meant, typed) == 0)
        return cli_usage_error(command, "--%s takes no value", meant);
    return cli_usage_error(command, "%s is not an option. Did you mean --%s?", word, meant);
}

/* Fills the tables of getopt_long, which then returns FIRST_LONG plus a long option's index. */
static void describe_options(const GArray *options, GString *letters, struct option *names)
{
    for (guint i = 0; i < options->len; i++) {
        const GOptionEntry *option = &g_array_index(options, GOptionEntry, i);
        bool has_value = option->arg != G_OPTION_ARG_NONE;

        names[i] = (struct option){option->long_name, has_value ? required_argument : no_argument,
                                   NULL, FIRST_LONG + (int)i};
        if (option->short_name)
            g_string_append_printf(letters, "%c%s", option->short_name, has_value ? ":" : "");
    }
}

/* NULL for an abbreviation too, whose meaning a later option could change. */
static const GOptionEntry *find_option(const GArray *options, int code, const char *word)
{
    for (guint i = 0; i < options->len; i++) {
        const GOptionEntry *option = &g_array_index(options, GOptionEntry, i);

        if (code == option->short_name ||
            (code == FIRST_LONG + (int)i && g_str_has_prefix(word + 2, option->long_name)))
            return option;
    }
    return NULL;
}

/* Ends `operands` with NULL. GLib's parser would refuse -oFILE, and take --quiet=no for yes. */
static int read_options(const struct command *command, char **argv, GPtrArray *operands)
{
    g_autoptr(GArray) options = all_options(command);
    g_autoptr(GString) letters = g_string_new(command->starts_program ? "+:" : "-:");
    g_autofree struct option *names = g_new0(struct option, options->len + 1);
    const int count = (int)g_strv_length(argv);

    describe_options(options, letters, names);
    for (int at = optind, code; (code = getopt_long(count, argv, letters->str, names, NULL)) != -1;
         at = optind) {
        const GOptionEntry *option = find_option(options, code, argv[at]);

        if (code == OPERAND)
            g_ptr_array_add(operands, optarg);
        else if (code == ':')
            return cli_usage_error(command, "%s needs a value", argv[at]);
        else if (!option)
            return refuse_option(command, options, argv[at]);
        else if (option->arg == G_OPTION_ARG_NONE)
            *(gboolean *)option->arg_data = TRUE;
        else
            *(char **)option->arg_data = optarg;
    }
    for (int at = optind; at <= count; at++)
        g_ptr_array_add(operands, argv[at]);
    return EXIT_OK;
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

int arguments_invoke(const struct command *command, char **argv)
{
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    int status = read_options(command, argv, operands);

    if (status != EXIT_OK)
        return status;
    if (common.help) {
        arguments_print_help(command);
        return EXIT_OK;
    }
    struct invocation invocation = {command, (char **)operands->pdata, operands->len - 1};

    status = check_operands(&invocation);
    if (status == EXIT_OK)
        status = read_range(command, &invocation.range);
    return status == EXIT_OK ? command->run(&invocation) : status;
}
