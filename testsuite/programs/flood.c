/*
 * flood REGIONS [kill|threads]: regions of two threads, each entering ten critical sections. A
 * third thread takes part in the first region only. Negative REGIONS go on until it is killed, with
 * the number completed so far in the file "progress".
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static long entries;

static void *run_region(void *unused)
{
#pragma omp parallel num_threads(entries == 0 ? 3 : 2)
    for (int i = 0; i < 10; i++) {
#pragma omp critical
        entries++;
    }
    return unused;
}

static volatile long *map_progress(void)
{
    const int fd = open("progress", O_RDWR | O_CREAT, 0666);

    if (fd < 0 || ftruncate(fd, sizeof(long)) != 0)
        abort();
    return mmap(NULL, sizeof(long), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

int main(int argc, char **argv)
{
    const long regions = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    const char *mode = argc > 2 ? argv[2] : "";
    volatile long *progress = regions < 0 ? map_progress() : &(long){0};

    for (; *progress != regions; ++*progress) {
        pthread_t leader;

        if (strcmp(mode, "threads") != 0)
            run_region(NULL);
        else if (pthread_create(&leader, NULL, run_region, NULL) || pthread_join(leader, NULL))
            return 1;
    }
    if (strcmp(mode, "kill") == 0)
        raise(SIGKILL);
    printf("entries=%ld\n", entries);
    return 0;
}
