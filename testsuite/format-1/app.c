/* The program behind the traces here. Its argument says which to make. */
#include <omp.h>
#include <omptlog.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static _Atomic int work;

static void share_work(void)
{
    omp_lock_t lock;

    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(dynamic) ordered
        for (int i = 0; i < 3; i++) {
            usleep(1000);
#pragma omp ordered
            work++;
        }
#pragma omp sections nowait
        {
#pragma omp section
            work++;
#pragma omp section
            usleep(3000);
        }
#pragma omp critical
        usleep(1000);
#pragma omp barrier
#pragma omp master
        {
            omp_set_lock(&lock);
            omp_unset_lock(&lock);
        }
    }
}

static void run_tasks(void)
{
    int value = 0;

#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(out : value)
        value = usleep(2000) + 1;
#pragma omp task depend(in : value)
        work += value;
#pragma omp taskwait
#pragma omp taskgroup
#pragma omp task untied
        usleep(1000);
    }
}

static void descend(int depth)
{
    omptlog_begin("descend");
    usleep(1000);
    if (depth > 0)
        descend(depth - 1);
    omptlog_end("descend");
}

static void name_regions(void)
{
    omptlog_region kernel = omptlog_define("kernel, \"größe\"", "GPU 0");

    omptlog_experiment("an experiment");
    omptlog_parameter("size", 2.5);
    omptlog_name_thread("main");
    omptlog_enter(kernel, -7);
    descend(2);
    omptlog_leave(kernel);
    omptlog_pause();
    descend(0);
    omptlog_resume();
    omptlog_mark("resumed");
}

static void repeat(int regions)
{
    omptlog_begin("all");
    for (int i = 0; i < regions; i++) {
#pragma omp parallel num_threads(2)
        work++;
    }
    omptlog_end("all");
}

/* One thread dies holding a lock for which the other is waiting. */
static void die(void)
{
    omp_lock_t lock;

    omp_init_lock(&lock);
    omptlog_begin("doomed");
#pragma omp parallel num_threads(2)
    {
        omp_set_lock(&lock);
        usleep(100000);
        raise(SIGKILL);
    }
}

int main(int argc, char **argv)
{
    const char *wanted = argc > 1 ? argv[1] : "";

    if (strcmp(wanted, "plain") == 0) {
        share_work();
    } else if (strcmp(wanted, "tasks") == 0) {
        run_tasks();
    } else if (strcmp(wanted, "named") == 0) {
        name_regions();
    } else if (strcmp(wanted, "long") == 0) {
        repeat(20000);
    } else if (strcmp(wanted, "short") == 0) {
        repeat(2);
    } else {
        repeat(2);
        die();
    }
    return 0;
}
