/* omptlog: finds the subcommand and runs it. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/options.h"
#include "cli/arguments.h"

/* In the order of --help. */
static const struct command *const COMMANDS[] = {
    &RUN_COMMAND,  &REPORT_COMMAND, &SCALE_COMMAND,   &SUMMARY_COMMAND, &DIFF_COMMAND,
    &INFO_COMMAND, &DUMP_COMMAND,   &RESOLVE_COMMAND, &EXPORT_COMMAND,  NULL,
};

static void print_help(FILE *out)
{
    fputs("Usage: omptlog COMMAND [OPTION...] [ARGUMENT...]\n"
          "Trace an unmodified OpenMP program, and find the source lines that lose time.\n"
          "\nCommands:\n",
          out);
    for (const struct command *const *command = COMMANDS; *command; command++)
        fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\nOptions:\n"
          "  -h, --help     Show this help; after a command, show that command's\n"
          "  -V, --version  Show the version\n"
          "\nA TRACE is a .tlog file, a classic Omni log or a directory of either. Without\n"
          "one, a command reads the newest run in the current directory.\n"
          "\nExamples:\n"
          "  omptlog run ./app input.dat         trace a program and print the report\n"
          "  omptlog report --all                every site of the newest run\n"
          "  omptlog run --threads 1,2,4 ./app   why is it not faster on more?\n"
          "  omptlog diff before/ after/         did my change help?\n"
          "  tlogview                            draw the newest run\n",
          out);
}

static const struct command *find_command(const char *name)
{
    for (const struct command *const *command = COMMANDS; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    return NULL;
}

static int refuse_command(const char *typed)
{
    const char *names[G_N_ELEMENTS(COMMANDS) + 2] = {"--help", "--version"};

    for (size_t i = 0; COMMANDS[i]; i++)
        names[i + 2] = COMMANDS[i]->name;
    const char *meant = options_suggest(typed, names);
    g_autofree char *program = g_find_program_in_path(typed);

    if (meant)
        return cli_usage_error(NULL, "'%s' is not a command. Did you mean '%s'?", typed, meant);
    if (strcmp(typed, "view") == 0)
        return cli_usage_error(NULL, "'view' is not a command. The viewer is 'tlogview'.");
    if (program)
        return cli_usage_error(NULL, "'%s' is not a command. To trace it: omptlog run %s", typed,
                               typed);
    if (g_file_test(typed, G_FILE_TEST_IS_EXECUTABLE) && !g_file_test(typed, G_FILE_TEST_IS_DIR))
        return cli_usage_error(NULL, "'%s' is not a command. To trace it: omptlog run ./%s", typed,
                               typed);
    if (g_file_test(typed, G_FILE_TEST_EXISTS))
        return cli_usage_error(NULL, "'%s' is not a command. To read it: omptlog report %s", typed,
                               typed);
    return cli_usage_error(NULL, "'%s' is not a command.", typed);
}

static bool is_option(const char *word, const char *brief, const char *name)
{
    return strcmp(word, brief) == 0 || strcmp(word, name) == 0 || strcmp(word, name + 2) == 0;
}

static int dispatch(char **words)
{
    if (!words[0]) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (is_option(words[0], "-V", "--version")) {
        puts("omptlog " OMPTLOG_VERSION);
        return EXIT_OK;
    }
    bool wants_help = is_option(words[0], "-h", "--help");
    if (wants_help && (!words[1] || words[1][0] == '-' || strcmp(words[1], "help") == 0)) {
        print_help(stdout);
        return EXIT_OK;
    }
    const char *name = words[wants_help ? 1 : 0];
    const struct command *command = find_command(name);
    if (!command)
        return refuse_command(name);
    if (wants_help) {
        arguments_print_help(command);
        return EXIT_OK;
    }
    /* A reader that has gone ends us at once and in silence, whatever we inherited. */
    if (!command->starts_program)
        signal(SIGPIPE, SIG_DFL);
    return arguments_invoke(command, words);
}

int main(int argc, char **argv)
{
    int status = dispatch(argv + (argc > 0));

    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    if (errno != EPIPE)
        cli_say("cannot write the output: %s", g_strerror(errno));
    return EXIT_UNUSABLE;
}
