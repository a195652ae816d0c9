/*
 * What a timer's signal could do to a program. Each case computes under one hazard, and counts the
 * harm that it meets.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "burn.h"

enum { PAGE = 4096, TINY_STACK = 1024 };

static _Atomic int harm;
static char **arguments;

__attribute__((noinline)) static void compute(double seconds)
{
    BURN(seconds); /* computing */
}

static void compute_in_team(void)
{
#pragma omp parallel num_threads(2)
    compute(0.1);
}

static void system_calls(void)
{
#pragma omp parallel num_threads(2)
    {
        static char buffer[2][1 << 20];
        const int zeros = open("/dev/zero", O_RDONLY);

        for (int i = 0; i < 1000; i++) {
            compute(0.0001);
            harm += read(zeros, buffer[gettid() == getpid()], sizeof *buffer) != sizeof *buffer;
            harm += nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL) != 0;
            harm += ppoll(NULL, 0, &(struct timespec){.tv_nsec = 1000}, NULL) != 0;
        }
    }
}

static void blocks_and_waits(void)
{
#pragma omp parallel num_threads(2)
    {
        const struct timespec briefly = {.tv_nsec = 1000};
        struct signalfd_siginfo received;
        sigset_t all, none, pending;

        memset(&all, 0xff, sizeof all);
        sigemptyset(&none);
        pthread_sigmask(SIG_BLOCK, &all, NULL);
        const int queue = signalfd(-1, &all, SFD_NONBLOCK);

        for (int i = 0; i < 20; i++) {
            compute(0.005);
            harm += sigpending(&pending) != 0 || !sigisemptyset(&pending);
            harm += sigtimedwait(&all, NULL, &briefly) != -1 || errno != EAGAIN;
            harm += read(queue, &received, sizeof received) != -1;
            harm += ppoll(NULL, 0, &briefly, &none) != 0;
        }
    }
}

static void count_harm(int number)
{
    (void)number;
    harm++;
}

static void handle_all(void (*handler)(int))
{
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction before = {0};

        sigaction(number, &(struct sigaction){.sa_handler = handler}, &before);
        harm += before.sa_handler != SIG_DFL && before.sa_handler != SIG_IGN;
    }
    compute_in_team();
}

static void catches_all(void)
{
    handle_all(count_harm);
}

static void resets_all(void)
{
    handle_all(SIG_DFL);
}

static _Atomic int own_ticks;

static void count_tick(int number)
{
    (void)number;
    own_ticks++;
}

static void profiles_itself(void)
{
    signal(SIGPROF, count_tick);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    compute_in_team();
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    harm += own_ticks == 0;
}

/* `size` bytes, above a page that faults. */
static char *guarded(size_t size)
{
    char *pages =
        mmap(NULL, PAGE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    mprotect(pages, PAGE, PROT_NONE);
    return pages + PAGE;
}

static void coroutine(void)
{
    compute(0.1);
}

static void run_coroutine(void)
{
    ucontext_t outer, inner;

    /* The loader needs more stack to bind a function than the coroutine has. */
    compute(0);
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = guarded(TINY_STACK), .ss_size = TINY_STACK};
    inner.uc_link = &outer;
    makecontext(&inner, coroutine, 0);
    swapcontext(&outer, &inner);
}

static void tiny_stacks(void)
{
    run_coroutine();
#pragma omp parallel num_threads(2)
    run_coroutine();
}

static void compute_in_handler(int number)
{
    (void)number;
    compute(0.05);
}

/* It has room for one signal, and none for a second. Then the thread has none, and a tiny stack. */
static void small_signal_stack(void)
{
    const size_t size = (size_t)sysconf(_SC_MINSIGSTKSZ) + TINY_STACK;

    sigaction(SIGUSR1,
              &(struct sigaction){.sa_handler = compute_in_handler, .sa_flags = SA_ONSTACK}, NULL);
    compute(0);
#pragma omp parallel num_threads(2)
    {
        stack_t before;

        sigaltstack(&(stack_t){.ss_sp = guarded(size), .ss_size = size}, &before);
        harm += before.ss_flags != SS_DISABLE;
        raise(SIGUSR1);
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &before);
        harm += before.ss_size != size;
        run_coroutine();
    }
}

/* glibc carries this to the other threads by the signal that the timers use. */
static void changes_group(void)
{
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 100; i++) {
        compute(0.001);
        harm += setgid(getgid()) != 0;
    }
}

static void *sleep_for_ever(void *unused)
{
    while (pause())
        harm++;
    return unused;
}

static void cancels_a_thread(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, sleep_for_ever, NULL);
    pthread_cancel(thread);
    pthread_join(thread, NULL);
    compute_in_team();
}

/* A signal that outlived an exec would kill the new image, which has yet to catch it. */
static void execs(void)
{
    const int left = arguments[2] ? (int)strtol(arguments[2], NULL, 10) : 150;
    char count[16];

    snprintf(count, sizeof count, "%d", left - 1);
    compute(0.001 + 0.00002 * left);
    if (left > 0)
        execl(arguments[0], arguments[0], arguments[1], count, NULL);
    compute_in_team();
}

static void loads_libraries(void)
{
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 500; i++) {
        void *library = dlopen("libz.so.1", RTLD_NOW);

        harm += !library || dlclose(library) != 0;
        compute(0.0002);
    }
}

static void starts_many_threads(void)
{
    for (int i = 0; i < 100; i++) {
#pragma omp parallel num_threads(i % 2 ? 2 : 20)
        compute(0.0001);
    }
    compute_in_team();
}

static void *end_early(void *result)
{
    compute(0.0001);
    pthread_exit(result);
}

/* Each would leave a timer behind, and those count against the user's limit on signals. */
static void churns_threads(void)
{
    char line[64];
    int timers = 0;

    for (int i = 0; i < 300; i++) {
        pthread_t thread;
        void *result = NULL;

        harm += pthread_create(&thread, NULL, end_early, line) != 0 ||
                pthread_join(thread, &result) != 0 || result != line;
    }
    FILE *list = fopen("/proc/self/timers", "r");

    while (list && fgets(line, sizeof line, list))
        timers += strncmp(line, "ID:", 3) == 0;
    if (list)
        fclose(list);
    harm += timers > 1;
    compute_in_team();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
#define CASE(name) {#name, name}
        CASE(system_calls),       CASE(blocks_and_waits),
        CASE(catches_all),        CASE(resets_all),
        CASE(profiles_itself),    CASE(tiny_stacks),
        CASE(small_signal_stack), CASE(changes_group),
        CASE(cancels_a_thread),   CASE(execs),
        CASE(loads_libraries),    CASE(starts_many_threads),
        CASE(churns_threads),
    };

    arguments = argv;
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            printf("harm=%d\n", harm);
        }
    }
    return 0;
}
