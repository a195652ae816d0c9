/* The MPI rank and job of this process, from its launcher's variables: we never link MPI. */
#pragma once

#include <stdbool.h>

struct launch {
    int rank;
    int ranks;     /* 0 when the launcher does not say */
    char job[256]; /* empty when the launcher does not say */
};

/* False outside MPI. */
bool launcher_detect(struct launch *launch);
