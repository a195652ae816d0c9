#include "format/launcher.h"

#include <stdio.h>
#include <stdlib.h>

#include "format/bounds.h"

struct launcher {
    const char *rank;
    const char *ranks;
    const char *job;
    const char *step;
    bool needs_ranks; /* Slurm sets a rank in plain batch scripts too */
};

static const struct launcher LAUNCHERS[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE", NULL, false},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MPIRUN_ID", NULL, false},
    {"PMI_RANK", "PMI_SIZE", NULL, NULL, false},
    {"PMIX_RANK", NULL, "PMIX_NAMESPACE", NULL, false},
    {"PALS_RANKID", NULL, "PALS_APID", NULL, false},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID", NULL, false},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID", "SLURM_STEP_ID", true},
};

static const char *text_of(const char *variable)
{
    const char *text = variable ? getenv(variable) : NULL;

    return text ? text : "";
}

/* Negative when unset or not a number. */
static int number_of(const char *variable)
{
    const char *text = text_of(variable);
    char *end = NULL;
    long number = strtol(text, &end, 10);

    return end != text && *end == '\0' && number >= 0 && number < MAX_RANKS ? (int)number : -1;
}

bool launcher_detect(struct launch *launch)
{
    for (size_t i = 0; i < sizeof LAUNCHERS / sizeof *LAUNCHERS; i++) {
        const struct launcher *launcher = &LAUNCHERS[i];
        int rank = number_of(launcher->rank);
        int ranks = number_of(launcher->ranks);
        const char *step = text_of(launcher->step);

        if (rank < 0 || (ranks < 0 && launcher->needs_ranks))
            continue;
        launch->rank = rank;
        launch->ranks = ranks < 0 ? 0 : ranks;
        snprintf(launch->job, sizeof launch->job, "%s%s%s", text_of(launcher->job),
                 *step ? "." : "", step);
        return true;
    }
    return false;
}
