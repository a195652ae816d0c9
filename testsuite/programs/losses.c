/* losses NAME: loses a known time in one way. */
#include <omp.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile long sink;

static double clock_ms(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return 1e3 * (double)time.tv_sec + (double)time.tv_nsec / 1e6;
}

/* So much CPU time. Reading that is a system call, so it is done seldom. */
static void work(double ms)
{
    for (double end = clock_ms(CLOCK_THREAD_CPUTIME_ID) + ms;
         clock_ms(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int i = 0; i < 50000; i++)
            continue;
}

static void serial(void)
{
    work(100);
#pragma omp parallel for /* after serial */
    for (int i = 0; i < 2; i++)
        work(100);
}

static void imbalance(void)
{
#pragma omp parallel for /* uneven */
    for (int i = 0; i < 2; i++)
        work(i == 0 ? 300 : 100);
}

static void alternating(void)
{
    for (int round = 0; round < 4; round++) {
#pragma omp parallel for /* alternating */
        for (int i = 0; i < 2; i++)
            work(i == round % 2 ? 75 : 25);
    }
}

static void dynamic(void)
{
#pragma omp parallel for schedule(dynamic) /* two long iterations */
    for (int i = 0; i < 2; i++)
        work(i == 0 ? 300 : 100);
}

static void single(void)
{
#pragma omp parallel
    {
#pragma omp single /* alone */
        work(200);
        work(100);
    }
}

static void bind_to_last_cpu(const cpu_set_t *allowed, int skip)
{
    cpu_set_t one;

    CPU_ZERO(&one);
    for (int cpu = CPU_SETSIZE - 1; cpu >= 0 && skip >= 0; cpu--) {
        if (CPU_ISSET(cpu, allowed)) {
            CPU_ZERO(&one);
            CPU_SET(cpu, &one);
            skip--;
        }
    }
    sched_setaffinity(0, sizeof one, &one);
}

static void preempted(void)
{
    cpu_set_t allowed;

    sched_getaffinity(0, sizeof allowed, &allowed);
    pid_t rival = fork();
    if (rival < 0)
        exit(1);
    if (rival == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        bind_to_last_cpu(&allowed, 1);
        work(10000);
        _exit(0);
    }
#pragma omp parallel for /* balanced */
    for (int i = 0; i < 2; i++) {
        bind_to_last_cpu(&allowed, i);
        work(200);
    }
    kill(rival, SIGKILL);
    waitpid(rival, NULL, 0);
}

static void asleep(void)
{
#pragma omp parallel for /* one sleeps */
    for (int i = 0; i < 2; i++) {
        work(100);
        if (i == 1)
            usleep(200000);
    }
}

static void stopped(void)
{
    const pid_t parent = getpid();
    int go[2];

    if (pipe(go) != 0)
        exit(1);
    if (fork() == 0) {
        if (read(go[0], &(char){0}, 1) == 1 && kill(parent, SIGSTOP) == 0)
            usleep(500000);
        _exit(kill(parent, SIGCONT));
    }
#pragma omp parallel for /* stopped here */
    for (int i = 0; i < 2; i++) {
        work(100);
        if (i == 1) {
            work(30);
            sink = write(go[1], "", 1);
            while (waitpid(-1, NULL, 0) < 0)
                continue;
        }
    }
}

/* No region comes before the first sleep, or after the last. */
static void naps(void)
{
    usleep(200000);
#pragma omp parallel for /* between naps */
    for (int i = 0; i < 2; i++)
        work(50);
    usleep(100000);
}

static void lock(void)
{
    omp_lock_t guard;

    omp_init_lock(&guard);
#pragma omp parallel
    {
        if (omp_get_thread_num() == 0)
            omp_set_lock(&guard); /* A */
#pragma omp barrier
        if (omp_get_thread_num() == 0) {
            work(100);
        } else {
            work(10);
            omp_set_lock(&guard); /* B */
        }
        omp_unset_lock(&guard);
    }
    omp_destroy_lock(&guard);
}

static void chain(void)
{
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 10; i++) {
#pragma omp task depend(inout : sink) /* chained */
        work(100);
    }
}

static void independent(void)
{
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 10; i++) {
#pragma omp task
        work(100);
    }
}

static long fibonacci(int n, int cut_off)
{
    long first = 0;

    if (n < 2)
        return n;
    if (n < cut_off)
        return fibonacci(n - 1, cut_off) + fibonacci(n - 2, cut_off);
#pragma omp task shared(first) /* recursive */
    first = fibonacci(n - 1, cut_off);
    long second = fibonacci(n - 2, cut_off);
#pragma omp taskwait
    return first + second;
}

static void fibonacci_from(int n, int cut_off)
{
#pragma omp parallel
#pragma omp single
    sink = fibonacci(n, cut_off);
}

static void no_cut_off(void)
{
    fibonacci_from(28, 0);
}

static void cut_off(void)
{
    fibonacci_from(38, 30);
}

static void taskloop(void)
{
#pragma omp parallel
#pragma omp single
#pragma omp taskloop nogroup
    for (int i = 0; i < 100; i++)
        work(1);
}

int main(int argc, char **argv)
{
/* Direct calls: a region that ends a function called through a pointer gets its caller's line. */
#define CASE(name)                                                                                 \
    if (argc == 2 && strcmp(argv[1], #name) == 0)                                                  \
    name()
    CASE(naps);
    /* Loaded by a variable, the tracer starts with the first call into the runtime. */
    sink = omp_get_max_threads();
    CASE(serial);
    CASE(imbalance);
    CASE(alternating);
    CASE(dynamic);
    CASE(single);
    CASE(preempted);
    CASE(asleep);
    CASE(stopped);
    CASE(lock);
    CASE(chain);
    CASE(independent);
    CASE(no_cut_off);
    CASE(cut_off);
    CASE(taskloop);
    return 0;
}
