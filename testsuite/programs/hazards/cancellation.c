/*
 * Four regions: one is cancelled, one has a dynamic loop cancelled, one has a
 * task group cancelled so that 10 of its 11 tasks are discarded unstarted, and
 * the last is ordinary.  Constructs left by cancellation may get no end event;
 * they must not stay open past their region.  The barriers that implement
 * cancellation are the compiler's choice.
 */
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static atomic_int unreachable;

static void cancel_region(void)
{
#pragma omp parallel num_threads(4)
    {
        if (omp_get_thread_num() == 0) {
#pragma omp cancel parallel
            unreachable++;
        }
        for (;;) {
#pragma omp cancellation point parallel
            usleep(100);
        }
    }
}

static void cancel_loop(void)
{
#pragma omp parallel num_threads(4)
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 100; i++) {
        if (i == 0) {
#pragma omp cancel for
            unreachable++;
        }
        for (;;) {
#pragma omp cancellation point for
            usleep(100);
        }
    }
}

static void cancel_tasks(void)
{
#pragma omp parallel num_threads(4)
#pragma omp master
#pragma omp taskgroup
    {
#pragma omp task
        {
#pragma omp cancel taskgroup
            unreachable++;
        }
#pragma omp taskwait
        for (int i = 0; i < 10; i++) {
#pragma omp task
            unreachable++;
        }
    }
}

int main(void)
{
    int entries = 0;

    if (!omp_get_cancellation()) {
        fputs("set OMP_CANCELLATION=true\n", stderr);
        return 1;
    }
    cancel_region();
    cancel_loop();
    cancel_tasks();
#pragma omp parallel num_threads(4)
    {
#pragma omp critical
        entries++;
#pragma omp barrier
    }
    printf("entries=%d unreachable=%d\n", entries, unreachable);
    return 0;
}
