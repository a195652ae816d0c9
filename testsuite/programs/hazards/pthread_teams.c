/*
 * 300 short-lived POSIX threads, four at a time, each lead one team of two.
 * The main thread never uses OpenMP, so the tracer is started by a thread that
 * soon ends.  Thread ids are reused and workers move between teams.  With only
 * 128 descriptors allowed, a tracer that keeps one per dead thread leaves none
 * for the program.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>

enum { WAVES = 75, LEADERS = 4, DESCRIPTORS = 128 };

static int entries;

static void *lead_team(void *unused)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp critical
        entries++;
#pragma omp barrier
    }
    return unused;
}

int main(void)
{
    const struct rlimit limit = {DESCRIPTORS, DESCRIPTORS};

    if (setrlimit(RLIMIT_NOFILE, &limit) != 0) {
        perror("setrlimit");
        return 1;
    }
    for (int wave = 0; wave < WAVES; wave++) {
        pthread_t leaders[LEADERS];

        for (int i = 0; i < LEADERS; i++)
            if (pthread_create(&leaders[i], NULL, lead_team, NULL) != 0)
                return 1;
        for (int i = 0; i < LEADERS; i++)
            pthread_join(leaders[i], NULL);
    }
    printf("entries=%d open=%s\n", entries, open("/dev/null", O_RDONLY) >= 0 ? "ok" : "failed");
    return 0;
}
