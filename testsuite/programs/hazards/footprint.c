/* Prints what a program can see of its own process, after a short stretch and after a long one. */
#include <dirent.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static void churn(int count)
{
#pragma omp parallel num_threads(2)
    for (int i = 0; i < count; i++) {
#pragma omp task if (0)
        __asm__ volatile("");
    }
}

static int count_entries(const char *path)
{
    DIR *directory = opendir(path);
    int count = 0;

    while (directory && readdir(directory))
        count++;
    if (directory)
        closedir(directory);
    return count;
}

static int count_signals_touched(void)
{
    sigset_t blocked;
    int count = 0;

    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < SIGSYS; number++) {
        struct sigaction action;

        sigaction(number, NULL, &action);
        count += (action.sa_handler != SIG_DFL) + sigismember(&blocked, number);
    }
    return count;
}

static void report(void)
{
    const struct mallinfo2 heap = mallinfo2();
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    printf("descriptors=%d threads=%d signals=%d heap=%zu faults=%ld peak_kb=%ld\n",
           count_entries("/proc/self/fd"), count_entries("/proc/self/task"),
           count_signals_touched(), heap.uordblks + heap.hblkhd, usage.ru_minflt, usage.ru_maxrss);
}

int main(void)
{
    churn(100000);
    report();
    churn(1000000);
    report();
    return 0;
}
