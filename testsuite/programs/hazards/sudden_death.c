/*
 * A worker ends the process inside the 21st region, in a way that runs no exit
 * handler.  Everything up to that moment must be in the trace, with the last
 * region open, and the process must die of the same cause as without a tracer.
 * SIGKILL and _exit() cannot be caught; the overflow leaves a signal handler
 * no stack to run on.
 */
#include <limits.h>
#include <omp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "regions.h"

static int recurse(const volatile char *caller, int depth)
{
    volatile char frame[512];

    frame[0] = caller[0];
    return depth == INT_MAX ? 0 : recurse(frame, depth + 1) + frame[0];
}

static void die(const char *how)
{
    volatile int *volatile nowhere = NULL;

    if (strcmp(how, "segv") == 0)
        *nowhere = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
    else if (strcmp(how, "overflow") == 0)
        recurse("", 0);
    else if (strcmp(how, "term") == 0)
        kill(getpid(), SIGTERM);
    else if (strcmp(how, "kill") == 0)
        kill(getpid(), SIGKILL);
    else if (strcmp(how, "_exit") == 0)
        _exit(4);
    else
        abort();
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "abort";
    atomic_int parked = 0;

    run_regions(20);
#pragma omp parallel num_threads(4)
    {
#pragma omp critical
        entries++;
#pragma omp barrier
        if (omp_get_thread_num() == 2) {
            while (parked < 3)
                usleep(100);
            printf("entries=%d\n", entries);
            fflush(stdout);
            die(how);
        }
        parked++;
        for (;;)
            pause();
    }
    return 1;
}
