/*
 * The program handles signals itself, and sets that up before OpenMP starts.
 * It recovers from a SIGSEGV, survives SIGTERM and SIGINT, ignores SIGHUP, and
 * collects a blocked SIGUSR1 with sigwait().  A tracer must not take any of
 * these for a crash, replace the handlers, or own a thread that lets SIGUSR1
 * through; the five regions after the signals must be traced as well.
 */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "regions.h"

static sigjmp_buf recovery;
static volatile sig_atomic_t faults, requests;

static void on_fault(int number)
{
    faults++;
    siglongjmp(recovery, number);
}

static void on_request(int number)
{
    (void)number;
    requests++;
}

static void install(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler};

    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

static int is_installed(int number, void (*handler)(int))
{
    struct sigaction action;

    return sigaction(number, NULL, &action) == 0 && action.sa_handler == handler;
}

static void fault_and_recover(void)
{
    volatile int *volatile nowhere = NULL;

    if (sigsetjmp(recovery, 1) == 0)
        *nowhere = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
}

int main(void)
{
    sigset_t awaited;
    int received = 0;

    install(SIGSEGV, on_fault);
    install(SIGTERM, on_request);
    install(SIGINT, on_request);
    install(SIGHUP, SIG_IGN);
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGUSR1);
    sigprocmask(SIG_BLOCK, &awaited, NULL);

    run_regions(5);
    fault_and_recover();
    raise(SIGTERM);
    raise(SIGINT);
    raise(SIGHUP);
    kill(getpid(), SIGUSR1);
    sigwait(&awaited, &received);
    run_regions(5);

    int kept = is_installed(SIGSEGV, on_fault) && is_installed(SIGTERM, on_request) &&
               is_installed(SIGINT, on_request) && is_installed(SIGHUP, SIG_IGN);
    printf("entries=%d faults=%d requests=%d waited=%d handlers=%s\n", entries, (int)faults,
           (int)requests, received == SIGUSR1, kept ? "kept" : "replaced");
    return 0;
}
