#include "cli/run/rounds.h"

#include "cli/cli.h"
#include "format/settings.h"

enum { MAX_REPEATS = 1000000, MAX_COUNTS = 1000 };

static int read_threads(struct rounds *rounds, const char *text)
{
    g_auto(GStrv) words = g_strsplit(*text ? text : " ", ",", MAX_COUNTS);

    rounds->threads = g_array_new(FALSE, FALSE, sizeof(unsigned));
    for (char **word = words; *word; word++) {
        guint64 number = 0;

        if (!g_ascii_string_to_unsigned(g_strstrip(*word), 10, 1, MAX_THREADS, &number, NULL))
            return cli_usage_error(
                &RUN_COMMAND, "--threads: expected numbers from 1 to %d, as in 1,2,4, not '%s'",
                MAX_THREADS, text);
        const unsigned count = (unsigned)number;

        for (unsigned i = 0; i < rounds->threads->len; i++)
            if (rounds_threads(rounds, i) == count)
                return cli_usage_error(&RUN_COMMAND,
                                       "--threads: %u is there twice. For more runs, add --repeat",
                                       count);
        g_array_append_val(rounds->threads, count);
    }
    return EXIT_OK;
}

int rounds_read(struct rounds *rounds, char *repeat, const char *threads, const char *output,
                const struct launch *launch)
{
    guint64 repeats = 1;

    if (repeat &&
        !g_ascii_string_to_unsigned(g_strstrip(repeat), 10, 1, MAX_REPEATS, &repeats, NULL))
        return cli_usage_error(&RUN_COMMAND,
                               "--repeat: expected a number of runs, 1 or more, not '%s'", repeat);
    if (threads && read_threads(rounds, threads) != EXIT_OK)
        return EXIT_USAGE;
    const char *flag = repeats > 1 ? "--repeat" : "--threads";

    rounds->count = (unsigned)repeats * (threads ? rounds->threads->len : 1);
    if (rounds->count > 1 && output && settings_names_file(output))
        return cli_usage_error(
            &RUN_COMMAND, "%s writes a trace for each run, so -o must name a directory, not %s",
            flag, output);
    if (rounds->count > 1 && launch && launch->ranks != 1)
        return cli_usage_error(&RUN_COMMAND,
                               "a rank cannot repeat an MPI job. Put 'omptlog run %s' in front of "
                               "the launcher instead",
                               flag);
    return EXIT_OK;
}

void rounds_clear(struct rounds *rounds)
{
    g_clear_pointer(&rounds->threads, g_array_unref);
}
