/* Runs one region, then does the errand that its arguments name. With "nothing" it skips both. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int run_region(void)
{
    int threads = 0;

#pragma omp parallel reduction(+ : threads) // region
    threads++;
    return threads;
}

/* Real-time signals queue, so one that is delivered twice is counted twice. */
static int count_signals(const sigset_t *awaited)
{
    int count = 0;

    puts("ready");
    fflush(stdout);
    while (sigwaitinfo(awaited, NULL) == SIGRTMIN)
        count++;
    return count;
}

static int copy_input(void)
{
    for (int byte = getchar(); byte != EOF; byte = getchar())
        putchar(byte);
    return 0;
}

int main(int argc, char **argv)
{
    const char *errand = argc > 1 ? argv[1] : "";
    int number = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    sigset_t awaited;

    if (strcmp(errand, "nothing") == 0)
        return 0;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGRTMIN);
    sigaddset(&awaited, SIGRTMIN + 1);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    printf("%d threads\n", run_region());
    fflush(stdout);

    if (strcmp(errand, "exit") == 0)
        return number;
    if (strcmp(errand, "raise") == 0)
        return raise(number);
    if (strcmp(errand, "count") == 0)
        return count_signals(&awaited);
    if (strcmp(errand, "copy") == 0)
        return copy_input();
    if (strcmp(errand, "sleep") == 0)
        return nanosleep(&(struct timespec){number}, NULL);
    return 0;
}
