/* omptlog run: traces a program, and reports on it. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/run/after_exit.h"
#include "cli/run/backup.h"
#include "cli/run/injection.h"
#include "cli/run/launch_facts.h"
#include "cli/run/rounds.h"
#include "cli/run/same_input.h"
#include "cli/run/sampling/collector.h"
#include "cli/run/silence.h"
#include "format/settings.h"
#include "present/words.h"
#include "trace/text.h"

static struct {
    char *output;
    char *name;
    char *repeat;
    char *threads;
    char *max_records;
    char *max_size;
    char *keep;
    gboolean stacks;
    gboolean no_sampling;
    gboolean no_swap;
    gboolean quiet;
} flags;

struct job {
    char **command;
    struct settings settings;
    struct rounds rounds;
    bool speaks; /* of things that every rank would say alike */
    struct relay *relay;
    struct plan plan;
    struct output output;
    struct same_input *input; /* NULL for a single run */
    int silence_socket;       /* of the last run */
};

/* A flag replaces its variable. Whichever counts is checked as the recorder would read it. */
static int read_settings(struct job *job, char ***environment)
{
    const char *unasked_sampling = settings_variable(VARIABLE_SAMPLING) ? NULL : "1";
    const struct {
        const char *name;
        const char *value;
    } given[SETTING_COUNT] = {
        [SETTING_MAX_RECORDS] = {"--max-records", flags.max_records},
        [SETTING_MAX_SIZE] = {"--max-size", flags.max_size},
        [SETTING_KEEP] = {"--keep", flags.keep},
        [SETTING_STACKS] = {"--stacks", flags.stacks ? "on" : NULL},
        [SETTING_SAMPLING] = {"--no-sampling", flags.no_sampling ? "0" : unasked_sampling},
        [SETTING_QUIET] = {"--quiet", flags.quiet ? "on" : NULL},
    };

    job->settings = DEFAULT_SETTINGS;
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        const struct setting *setting = &SETTINGS[i];
        const char *value = given[i].value ? given[i].value : settings_variable(setting->variable);

        if (value && !setting->parse(value, &job->settings))
            return cli_usage_error(&RUN_COMMAND, "%s: expected %s, not '%s'",
                                   given[i].value ? given[i].name : setting->variable,
                                   setting->expected, value);
        if (value)
            *environment = g_environ_setenv(*environment, setting->variable, value, TRUE);
    }
    if (flags.name)
        *environment = g_environ_setenv(*environment, VARIABLE_NAME, flags.name, TRUE);
    *environment = g_environ_unsetenv(*environment, VARIABLE_RUN);
    return EXIT_OK;
}

static int prepare_output(struct job *job, const char *path, const struct launch *launch)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *backup = NULL;

    if (!output_init(&job->output, path, launch, &error) ||
        !backup_earlier_run(&job->output, &backup, &error))
        return cli_fail(error);
    if (backup && job->speaks && !job->settings.quiet)
        cli_say("moved the earlier %s to %s", path, backup);

    g_autofree char *setting = output_setting(&job->output);
    job->plan.environment = g_environ_setenv(job->plan.environment, VARIABLE_OUTPUT, setting, TRUE);
    return EXIT_OK;
}

/* Nothing on disk changes until every check has passed. */
static int prepare(struct job *job, const struct launch *launch)
{
    const char *output = flags.output ? flags.output : settings_variable(VARIABLE_OUTPUT);
    g_auto(GStrv) environment = g_get_environ();
    g_autoptr(GError) error = NULL;
    int status = read_settings(job, &environment);

    if (status == EXIT_OK && output && (!*output || strcmp(output, "-") == 0))
        status = cli_usage_error(&RUN_COMMAND, "-o: expected FILE.tlog or a directory, not '%s'",
                                 output);
    if (status == EXIT_OK)
        status = rounds_read(&job->rounds, flags.repeat, flags.threads, output, launch);
    if (status == EXIT_OK)
        status = plan_init(&job->plan, job->command, g_steal_pointer(&environment), !flags.no_swap);
    if (status == EXIT_OK && job->rounds.count > 1 &&
        !(job->input = same_input_new(job->command, &error)))
        status = cli_fail(error);
    if (status == EXIT_OK)
        status = prepare_output(job, output, launch);
    if (status != EXIT_OK || !job->speaks)
        return status;

    /* Now, and not only after hours of running. */
    if (job->plan.obstacle)
        cli_say("warning: OpenMP will not be traced: %s", job->plan.obstacle);
    else if (job->plan.other_tool && job->plan.may_use_libomp)
        cli_say("warning: libomp starts only one OMPT tool, and will try %s first. To trace "
                "programs that run on libomp, unset " VARIABLE_TOOLS ".",
                job->plan.other_tool);
    return EXIT_OK;
}

/*
 * Returns the files of the run, or NULL if it could not start. `refusal` is set to an exit status
 * then, and if no further run can.
 */
static GPtrArray *run_once(struct job *job, struct ending *ending, int *refusal)
{
    g_autoptr(GError) error = NULL;

    relay_prepare(job->relay);
    const int input = job->input ? same_input_begin(job->input, &error) : STDIN_FILENO;

    if (input < 0) {
        *refusal = cli_fail(error);
        return NULL;
    }
    *ending = (struct ending){0};
    snprintf(ending->run_id, sizeof ending->run_id, "%08x%08x", g_random_int(), g_random_int());
    if (job->silence_socket >= 0)
        close(job->silence_socket);
    job->plan.environment =
        g_environ_setenv(job->plan.environment, VARIABLE_RUN_ID, ending->run_id, TRUE);
    job->silence_socket = silence_listen(ending->run_id);
    output_note_earlier(&job->output);
    g_autoptr(GByteArray) facts = launch_facts_new(job->command);
    struct collector *collector = job->settings.sampling ? collector_start(ending->run_id) : NULL;
    int failure = child_run(job->command, job->plan.environment, input, job->relay, ending);
    collector_finish(collector);
    if (job->input && !same_input_end(job->input, &error))
        *refusal = cli_fail(error);
    if (failure) {
        *refusal = plan_refuse_program(job->command[0], failure);
        return NULL;
    }
    GPtrArray *paths = output_find_own(&job->output, ending->run_id);
    if (paths->len > 0)
        after_exit_resolve(paths, facts, ending);
    return paths;
}

static GPtrArray *run_round(struct job *job, unsigned round, struct ending *ending, int *refusal)
{
    const unsigned threads = rounds_threads(&job->rounds, round);
    g_autofree char *count = g_strdup_printf("%u", threads);
    g_autofree char *on = g_strdup_printf(" on %u thread%s", threads, plural(threads));

    if (threads > 0)
        job->plan.environment =
            g_environ_setenv(job->plan.environment, "OMP_NUM_THREADS", count, TRUE);
    GPtrArray *paths = run_once(job, ending, refusal);
    g_autofree char *took = text_duration(ending->duration_ns);

    if (paths && job->rounds.count > 1 && !job->settings.quiet)
        cli_say("run %u of %u took %s%s", round + 1, job->rounds.count, took,
                threads > 0 ? on : "");
    return paths;
}

static int run_all(struct job *job)
{
    g_autoptr(GPtrArray) paths = NULL;
    g_autoptr(GPtrArray) all_paths = g_ptr_array_new_with_free_func(g_free);
    struct ending ending = {0};
    unsigned done = 0;
    int refusal = EXIT_OK;
    bool went_well = true;

    do {
        g_clear_pointer(&paths, g_ptr_array_unref);
        paths = run_round(job, done++, &ending, &refusal);
        if (!paths)
            return refusal;
        for (unsigned i = 0; i < paths->len; i++)
            g_ptr_array_add(all_paths, g_strdup(paths->pdata[i]));
        went_well = ending.status == 0 && !ending.interruption && paths->len > 0 && !refusal;
    } while (done < job->rounds.count && went_well);

    g_clear_pointer(&job->relay, relay_free);
    if (done < job->rounds.count)
        cli_say("stopped after run %u of %u", done, job->rounds.count);
    if (paths->len == 0 && output_is_full(&job->output))
        cli_say("no trace was written: the disk is full. Name another place with -o.");
    else if (paths->len == 0 && job->speaks)
        silence_explain(&job->plan, job->silence_socket, ending.status != 0);
    else if (paths->len > 0 && !job->settings.quiet &&
             !(job->rounds.threads && went_well && after_exit_scale(all_paths, &job->output)))
        after_exit_report(paths, &job->output, &ending);
    return refusal ? refusal : child_pass_status(&ending);
}

static int run_program(const struct invocation *invocation)
{
    struct launch launch;
    const bool is_rank = launcher_detect(&launch);
    struct job job = {invocation->operands, .speaks = !is_rank || launch.rank == 0,
                      .silence_socket = -1};

    job.relay = relay_new();
    int status = prepare(&job, is_rank ? &launch : NULL);
    if (status == EXIT_OK)
        status = run_all(&job);
    g_clear_pointer(&job.relay, relay_free);
    g_clear_pointer(&job.input, same_input_free);
    rounds_clear(&job.rounds);
    output_clear(&job.output);
    plan_clear(&job.plan);
    return status;
}

static const GOptionEntry OPTIONS[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &flags.output,
     "FILE.tlog, or a directory (default: PROGRAM.PID.tlog)", "PATH"},
    {"name", 0, 0, G_OPTION_ARG_FILENAME, &flags.name,
     "The experiment's label (default: the program's name)", "TEXT"},
    {"repeat", 0, 0, G_OPTION_ARG_FILENAME, &flags.repeat,
     "Run N times, as samples for 'omptlog diff'", "N"},
    {"threads", 0, 0, G_OPTION_ARG_FILENAME, &flags.threads,
     "Run on each number of threads, and say how it scales", "N,N,..."},
    {"max-records", 0, 0, G_OPTION_ARG_FILENAME, &flags.max_records,
     "Timeline limit per thread (default: 2000K; 0: none)", "N"},
    {"max-size", 0, 0, G_OPTION_ARG_FILENAME, &flags.max_size,
     "File size limit per process (default: 1GiB; 0: none)", "SIZE"},
    {"keep", 0, 0, G_OPTION_ARG_FILENAME, &flags.keep,
     "Past a limit, keep spread (default), first or last", "PARTS"},
    {"stacks", 0, 0, G_OPTION_ARG_NONE, &flags.stacks,
     "Record the call path of each region and task", NULL},
    {"no-sampling", 0, 0, G_OPTION_ARG_NONE, &flags.no_sampling,
     "Take no stack samples, and so name no hot lines", NULL},
    {"no-swap", 0, 0, G_OPTION_ARG_NONE, &flags.no_swap,
     "Leave libgomp unwrapped, and so unrecorded", NULL},
    {"quiet", 'q', 0, G_OPTION_ARG_NONE, &flags.quiet,
     "Print neither the report nor notices, only problems", NULL},
    {0},
};

const struct command RUN_COMMAND = {
    .name = "run",
    .summary = "Trace a program, and print the report when it ends",
    .operands = "[--] PROGRAM [ARG...]",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = OPTIONS,
    .starts_program = true,
    .details = "Input, output, signals and the exit status pass through; the report goes to\n"
               "stderr. Build with -g for source lines. The program runs on its own OpenMP\n"
               "runtime, LLVM's libomp or GCC's libgomp.\n",
    .examples = "  omptlog run ./app input.dat\n"
                "  omptlog run -o hang.tlog --keep last ./app    keep the end of a long run\n"
                "  omptlog run --repeat 5 -o before/ ./app       samples for 'omptlog diff'\n"
                "  omptlog run --threads 1,2,4,8 ./app           why is it not faster on more?\n"
                "  mpirun -n 8 omptlog run -o traces/ ./app      one file for each rank\n",
    .run = run_program,
};
