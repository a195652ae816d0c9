/* Changes the process around its regions, in the way that the argument names. */
#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "regions.h"

static void two_more(void)
{
    run_regions(2);
}

__attribute__((constructor)) static void before_main(void)
{
    if (getenv("OUTSIDE_MAIN")) {
        atexit(two_more);
        run_regions(1);
    }
}

__attribute__((destructor)) static void after_main(void)
{
    if (getenv("OUTSIDE_MAIN"))
        run_regions(4);
    printf("entries=%d\n", entries);
}

static void *outlive(void *main_thread)
{
    omp_nest_lock_t lock;

    pthread_join(*(pthread_t *)main_thread, NULL);
    run_regions(5);
    omp_init_nest_lock(&lock);
    omp_set_nest_lock(&lock);
    omp_set_nest_lock(&lock);
    omp_unset_nest_lock(&lock);
    omp_unset_nest_lock(&lock);
    exit(0);
}

static void leave_main_thread(void)
{
    static pthread_t main_thread;
    pthread_t heir;

    main_thread = pthread_self();
    pthread_create(&heir, NULL, outlive, &main_thread);
    pthread_exit(NULL);
}

static int spawn(const char *self)
{
    char command[4096];
    int status = 0;

    snprintf(command, sizeof command, "'%s' plain", self);
    if (system(command) != 0) /* NOLINT(cert-env33-c): the hazard under test */
        return 1;
    pid_t child = fork();
    if (child == 0) {
        execlp("true", "true", NULL);
        _exit(1);
    }
    return waitpid(child, &status, 0) != child || status != 0;
}

/* libomp itself crashes on a critical section that was used before a hard pause. */
__attribute__((noinline)) static void finish_without_criticals(void)
{
#pragma omp parallel for num_threads(4) schedule(dynamic)
    for (int i = 0; i < 8; i++)
        __atomic_fetch_add(&entries, 1, __ATOMIC_RELAXED);
    exit(0);
}

static omp_lock_t fork_lock;

static void take_fork_lock(void)
{
    omp_set_lock(&fork_lock);
}

static void give_fork_lock(void)
{
    omp_unset_lock(&fork_lock);
}

/* Before the runtime starts, so that these handlers run between the recorder's. */
__attribute__((constructor)) static void register_fork_handlers(void)
{
    if (getenv("FORK_HANDLERS"))
        pthread_atfork(take_fork_lock, give_fork_lock, give_fork_lock);
}

static int fork_with_handlers(void)
{
    int status = 0;

    omp_init_lock(&fork_lock);
    take_fork_lock();
    give_fork_lock();
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    return waitpid(child, &status, 0) != child || status != 0;
}

static int change(const char *how, char *self)
{
    if (strcmp(how, "chdir") == 0)
        return chdir("/");
    if (strcmp(how, "exec") == 0)
        return execv(self, (char *[]){self, (char[]){"plain"}, NULL});
    if (strcmp(how, "system") == 0)
        return spawn(self);
    if (strcmp(how, "fork") == 0)
        return fork_with_handlers();
    if (strcmp(how, "soft") == 0)
        return omp_pause_resource_all(omp_pause_soft);
    if (strcmp(how, "hard") == 0 && omp_pause_resource_all(omp_pause_hard) == 0)
        finish_without_criticals();
    if (strcmp(how, "pthread_exit") == 0)
        leave_main_thread();
    if (strcmp(how, "reused_stderr") == 0)
        return close(STDERR_FILENO) || open("own.txt", O_WRONLY | O_CREAT, 0666) != STDERR_FILENO;
    return 0;
}

int main(int argc, char **argv)
{
    run_regions(3);
    if (argc < 2 || change(argv[1], argv[0]) != 0)
        return 1;
    run_regions(2);
    return 0;
}
