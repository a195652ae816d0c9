/*
 * Every kind of span, some of them straddling, and names that a careless export would break.
 * Arguments: the number of steps, then the names of further regions.
 */
#include <omp.h>
#include <omptlog.h>
#include <stdlib.h>
#include <unistd.h>

static _Atomic int work;

/* Monotonic, because libomp's stealing of chunks has a rare race that aborts the program. */
static void share_work(omp_lock_t *lock)
{
#pragma omp for schedule(monotonic : dynamic, 2) /* the loop */
    for (int i = 0; i < 8; i++) {
#pragma omp critical /* the critical section */
        work++;
    }
#pragma omp for ordered schedule(dynamic)
    for (int i = 0; i < 2; i++) {
#pragma omp ordered
        work++;
    }
#pragma omp sections
    {
#pragma omp section
        work++;
#pragma omp section
        work += 2;
    }
#pragma omp single
    {
#pragma omp taskgroup
        {
#pragma omp task
            work++;
}
#pragma omp taskwait
}
#pragma omp master
{
    omptlog_begin("straddles");
    omp_set_lock(lock);
}
#pragma omp barrier
#pragma omp master
{
    omptlog_end("straddles");
    omp_unset_lock(lock);
}
}

int main(int argc, char **argv)
{
    long steps = strtol(argv[1], NULL, 10);
    omptlog_region kernel = omptlog_define("kernel", "GPU 0");
    omp_lock_t lock;

    omp_init_lock(&lock);
    omptlog_parameter("steps", (double)steps);
    omptlog_name_thread("the \"main\", thread");
    omptlog_begin("solve");
    for (long step = 0; step < steps; step++) {
        omptlog_enter(kernel, step - 1);
#pragma omp parallel num_threads(2) /* the region */
        share_work(&lock);
        omptlog_leave(kernel);
    }
    omptlog_end("solve");
    omptlog_mark("solved");
    omptlog_pause();
    usleep(2000);
    omptlog_resume();
    for (int i = 2; i < argc; i++) {
        omptlog_begin(argv[i]);
        omptlog_end(argv[i]);
    }
    return 0;
}
