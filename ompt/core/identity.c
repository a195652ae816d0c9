#include "core/identity.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/append.h"
#include "core/preload.h"
#include "core/sched_stats.h"
#include "format/launcher.h"
#include "format/secrets.h"
#include "format/surroundings.h"
#include "guest/clock.h"
#include "guest/guest.h"
#include "guest/runtimes.h"

/* `omptlog run` names the run, and says when it started the process that it started itself. */
static void read_run(struct identity *identity)
{
    const char *handed_down = settings_variable(VARIABLE_RUN);
    const char *id_alone = settings_variable(VARIABLE_RUN_ID);
    char *rest = NULL;

    snprintf(identity->run, sizeof identity->run, "%" PRIx64 "-%d", clock_state.epoch_ns,
             identity->pid);
    snprintf(identity->launch_id, sizeof identity->launch_id, "%s", id_alone ? id_alone : "");
    if (!handed_down)
        return;
    const long child = strtol(handed_down, &rest, 10);
    const long long exec_ns = *rest == ':' ? strtoll(rest + 1, &rest, 10) : 0;
    if (*rest != ':' || rest[1] == '\0')
        return;
    snprintf(identity->run, sizeof identity->run, "%s", rest + 1);
    memcpy(identity->launch_id, identity->run, sizeof identity->launch_id);
    if (child == identity->pid && exec_ns > 0 && exec_ns <= clock_state.zero_ns)
        identity->lead_ns = clock_state.zero_ns - exec_ns;
}

static void read_rank(struct identity *identity)
{
    struct launch launch;

    if (!launcher_detect(&launch))
        return;
    identity->rank = launch.rank;
    identity->ranks = launch.ranks;
    /* A job of one rank joins nothing, and may well run the program several times, as samples. */
    if (launch.ranks == 1)
        return;
    identity->rank_origin = launch.origin;
    identity->has_reusable_id = *launch.job && !launch.job_is_unique;
    snprintf(identity->run, sizeof identity->run, "%s", launch.job);
}

/* More is read than is kept, since the end of a URL says whether its start is a password. */
static void read_command(struct identity *identity)
{
    char words[4 * sizeof identity->command] = "";

    guest_read_text("/proc/self/cmdline", words, sizeof words);
    secrets_mask_command(words, sizeof words, identity->command, sizeof identity->command);
}

/* At the first event, since the program or its MPI may choose its CPUs after we are loaded. */
static unsigned count_cpus(void)
{
    const unsigned allowed = cpus_allowed();
    const unsigned before_binding = runtimes_count_cpus();

    return before_binding > allowed ? before_binding : allowed;
}

bool identity_came_with_program(void)
{
    if (preload_is_present())
        return true;
    void *program = dlopen(NULL, RTLD_LAZY);
    const bool is_global = program && dlsym(program, "omptlog_begin");

    dlerror();
    return is_global;
}

void identity_init(struct identity *identity)
{
    const char *name = settings_variable(VARIABLE_NAME);

    *identity = (struct identity){.pid = getpid(), .rank = -1};
    read_run(identity);
    identity->began_late = identity->lead_ns == 0 && !identity_came_with_program();
    read_rank(identity);
    snprintf(identity->name, sizeof identity->name, "%s", name ? name : "");
    gethostname(identity->host, sizeof identity->host - 1);
    read_command(identity);
}

void identity_fork(struct identity *identity)
{
    identity->pid = getpid();
    identity->lead_ns = 0;
    identity->began_late = false;
}

struct process_chunk identity_describe(const struct identity *identity,
                                       const struct settings *settings)
{
    const unsigned cpus = count_cpus();

    return (struct process_chunk){
        .flags = PROCESS_TIMED_ONCE | (settings->keep == KEEP_LAST ? PROCESS_KEEP_LAST : 0) |
                 (settings->stacks ? PROCESS_STACKS : 0) |
                 (sched_stats_prepare(cpus) ? PROCESS_SCHEDULER : 0) |
                 (identity->has_reusable_id ? PROCESS_JOB_ID : 0) |
                 (identity->began_late ? PROCESS_BEGAN_LATE : 0),
        .pid = identity->pid,
        .rank_plus_one = identity->rank + 1,
        .ranks = identity->ranks,
        .cpus = cpus,
        .epoch_ns = clock_state.epoch_ns,
        .lead_ns = identity->lead_ns,
        .record_cost_ps = append_measure_cost_ps(),
        .max_records = settings->max_records,
        .max_size = settings->max_size,
        .run = identity->run,
        .program = program_invocation_short_name,
        .command = identity->command,
        .host = identity->host,
        .started_by = identity->launch_id,
        .rank_origin = identity->rank_origin,
    };
}
