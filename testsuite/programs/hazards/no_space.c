/*
 * 200,000 critical entries make a log larger than the room there is for it.
 * "early" limits files to 16 KiB before OpenMP starts, and "late" after the
 * first region; writing past the limit raises SIGXFSZ.  "disk" sets no limit
 * and is to be run on a file system of 64 KiB, where a write fails and a store
 * to an unbacked file mapping raises SIGBUS.  "roomy" is the control.
 *
 * The program must notice nothing, not even through errno.  The counts are
 * those the runtime delivers; a run short of room may keep fewer, provided the
 * trace can be read and says that events were lost.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "regions.h"

enum { FILE_LIMIT = 16 * 1024, ENTRIES = 200000 };

static void limit_file_size(void)
{
    const struct rlimit limit = {FILE_LIMIT, FILE_LIMIT};

    if (setrlimit(RLIMIT_FSIZE, &limit) != 0) {
        perror("setrlimit");
        exit(1);
    }
}

__attribute__((noinline)) static int flood_keeps_errno(void)
{
    volatile int *error = &errno;

    *error = EDOM;
    for (int i = 0; i < ENTRIES; i++) {
#pragma omp critical
        entries++;
    }
    return *error == EDOM;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "roomy";

    if (strcmp(mode, "early") == 0)
        limit_file_size();
    run_regions(1);
    if (strcmp(mode, "late") == 0)
        limit_file_size();
    int kept = flood_keeps_errno();
    run_regions(1);
    printf("entries=%d errno=%s\n", entries, kept ? "kept" : "changed");
    return 0;
}
