/*
 * One thread calls exit() inside the sixth region while the other three are
 * still in it.  The sixth region never ends, so the trace must hold it open,
 * together with the events of the threads that did not call exit().  In "busy"
 * those threads keep entering a critical section while the tracer shuts down,
 * so the number of entries is 24 or more and is not stated.
 */
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "regions.h"

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "primary";
    int leaver = strcmp(mode, "worker") == 0 ? 2 : 0;
    int busy = strcmp(mode, "busy") == 0;
    atomic_int parked = 0;

    run_regions(5);
#pragma omp parallel num_threads(4)
    {
#pragma omp critical
        entries++;
#pragma omp barrier
        if (omp_get_thread_num() == leaver) {
            while (parked < 3)
                usleep(100);
            printf("entries=%d\n", entries);
            exit(3);
        }
        parked++;
        for (;;) {
            if (!busy)
                pause();
#pragma omp critical
            usleep(10);
        }
    }
    return 1;
}
