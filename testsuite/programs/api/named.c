/* Uses the API beside OpenMP, in the way that the argument names. */
#include <omp.h>
#include <omptlog.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int sum;

static void regions(int count)
{
    for (int i = 0; i < count; i++) {
#pragma omp parallel num_threads(2)
        __atomic_fetch_add(&sum, 1, __ATOMIC_RELAXED);
    }
}

static void usual(void)
{
    omptlog_region kernel = omptlog_define("kernel", "GPU 0");
    char name[] = "total";

    omptlog_experiment("first try");
    omptlog_parameter("size", 1);
    omptlog_parameter("size", 1024);
    omptlog_begin(name);
    name[0] = '?'; /* names are copied */
#pragma omp parallel num_threads(2)
    {
        omptlog_name_thread(omp_get_thread_num() == 0 ? "boss" : "hand");
#pragma omp for schedule(static, 1)
        for (int i = 0; i < 4; i++) {
            omptlog_enter(kernel, i - 1);
            omptlog_leave(kernel);
        }
    }
    omptlog_mark("done");
    omptlog_end("total");
}

static void mistakes(void)
{
    static char long_name[5000];

    memset(long_name, 'x', sizeof long_name - 1);
    for (int i = 0; i < 3; i++) {
        omptlog_end("never begun");
        omptlog_begin(NULL);
        omptlog_mark(NULL);
        omptlog_parameter(NULL, 0);
        omptlog_leave(NULL);
        omptlog_begin(long_name);
        omptlog_end(long_name);
        omptlog_begin("outer");
        omptlog_begin("forgotten");
        omptlog_end("outer");
    }
}

static void paused(void)
{
    regions(2);
    omptlog_pause();
    omptlog_pause();
    regions(100);
    omptlog_mark("unseen");
    omptlog_resume();
    regions(3);
}

/* The pause begins and ends inside constructs, which must still come out whole. */
static void paused_inside(void)
{
    omptlog_pause();
    omptlog_begin("spans the resume");
#pragma omp parallel num_threads(2)
    {
#pragma omp barrier
#pragma omp single
        omptlog_resume();
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 10; i++)
            __atomic_fetch_add(&sum, 1, __ATOMIC_RELAXED);
#pragma omp single
        omptlog_pause();
    }
    omptlog_end("spans the resume");
    regions(5);
}

#ifdef __clang__
static void controlled(void)
{
    regions(2);
    sum += omp_control_tool(omp_control_tool_pause, 0, NULL);
    regions(100);
    sum += omp_control_tool(omp_control_tool_start, 0, NULL);
    regions(3);
}
#endif

static void forked(void)
{
    omptlog_region before = omptlog_define("defined before", NULL);

    omptlog_begin("parent");
    if (fork() == 0) {
        omptlog_enter(before, 1);
        omptlog_leave(before);
        _exit(0);
    }
    wait(NULL);
    omptlog_end("parent");
}

static void between_pauses(void)
{
    omptlog_pause();
    omptlog_begin("solve");
    omptlog_resume();
    usleep(1000);
    omptlog_pause();
    omptlog_end("solve");
}

static void restless(void)
{
    for (int step = 0; step < 20000; step++) {
        omptlog_parameter("step", step);
        omptlog_begin("step");
        omptlog_end("step");
        omptlog_pause();
        omptlog_resume();
    }
}

static void late_thread(void)
{
    for (int i = 0; i < 1000; i++)
        omptlog_mark("early");
    regions(1);
}

static void many(void)
{
    omptlog_begin("outer");
    for (int i = 0; i < 50000; i++) {
        omptlog_begin("inner");
        omptlog_end("inner");
    }
    omptlog_end("outer");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        {"usual", usual},
        {"mistakes", mistakes},
        {"paused", paused},
        {"inside", paused_inside},
        {"forked", forked},
        {"many", many},
        {"between", between_pauses},
        {"restless", restless},
        {"late", late_thread},
#ifdef __clang__
        {"controlled", controlled},
#endif
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (argc > 1 && strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    printf("%d\n", sum);
    return 0;
}
