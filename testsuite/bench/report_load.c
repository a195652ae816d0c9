/* report_load KIND COUNT: as many records of one kind of construct as the threads can write. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static volatile long sink;

static void regions(long count)
{
    for (long i = 0; i < count; i++) {
#pragma omp parallel
        sink = i;
    }
}

static void barriers(long count)
{
#pragma omp parallel
    for (long i = 0; i < count; i++) {
#pragma omp barrier
    }
}

static void criticals(long count)
{
#pragma omp parallel for
    for (long i = 0; i < count; i++) {
#pragma omp critical
        sink = i;
    }
}

static void chunks(long count)
{
#pragma omp parallel for schedule(dynamic)
    for (long i = 0; i < count; i++)
        sink = i;
}

static void split(long count)
{
    if (count < 2)
        return;
#pragma omp task
    split(count / 2);
#pragma omp task
    split(count / 2);
#pragma omp taskwait
}

static void tasks(long count)
{
#pragma omp parallel
#pragma omp single
    split(count / 2);
}

static void dependences(long count)
{
    enum { CELLS = 64, BETWEEN_WAITS = 4096 };
    static long cell[CELLS];

#pragma omp parallel
#pragma omp single
    for (long i = 0; i < count; i++) {
#pragma omp task depend(in : cell[(i + 1) % CELLS]) depend(inout : cell[i % CELLS])
        cell[i % CELLS] ^= cell[(i + 1) % CELLS];
        if (i % BETWEEN_WAITS == 0) {
#pragma omp taskwait
        }
    }
}

static void *open_one_region(void *unused)
{
#pragma omp parallel num_threads(1)
    sink = 0;
    return unused;
}

/* One at a time. */
static void threads(long count)
{
    regions(1);
    for (pthread_t thread; count > 0 && pthread_create(&thread, NULL, open_one_region, NULL) == 0;
         count--)
        pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(long count);
    } kinds[] = {{"regions", regions}, {"barriers", barriers}, {"criticals", criticals},
                 {"chunks", chunks},   {"tasks", tasks},       {"dependences", dependences},
                 {"threads", threads}};

    for (size_t i = 0; argc == 3 && i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(argv[1], kinds[i].name) == 0) {
            kinds[i].run(strtol(argv[2], NULL, 10));
            return 0;
        }
    }
    return 2;
}
