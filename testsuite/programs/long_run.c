/*
 * long_run PHASES [SCALE]: runs a phase for each letter, on two threads. The dense ones make about
 * 100,000 records a thread for each unit of SCALE.
 *
 *   b  dense barriers        u  a dense, uneven loop     l  a dense, contended lock
 *   t  dense tasks           c  a chain of dependences   s  a sparse, uneven loop
 *   o  dense regions, one of which is late by 0.2 s      k  SIGKILL
 */
#include <omp.h>
#include <signal.h>
#include <stdlib.h>

static void spin(double us)
{
    const double end = omp_get_wtime() + us / 1e6;

    while (omp_get_wtime() < end)
        continue;
}

static void barriers(long count)
{
#pragma omp parallel
    for (long i = 0; i < count; i++) {
#pragma omp barrier
    }
}

static void uneven(long count, double us)
{
    for (long i = 0; i < count; i++) {
#pragma omp parallel /* dense */
        spin(omp_get_thread_num() == 0 ? 4 * us : us);
    }
}

static void contend(long count)
{
#pragma omp parallel
    for (long i = 0; i < count; i++) {
        spin(1);
#pragma omp critical /* contended */
        spin(4);
    }
}

static void branch(long leaves)
{
    if (leaves < 2)
        return;
#pragma omp task /* recursive */
    branch(leaves / 2);
    branch(leaves - leaves / 2);
#pragma omp taskwait
}

static void chain(long count)
{
    static int link;

    for (long i = 0; i < count; i++) {
#pragma omp task depend(inout : link) /* chained */
        spin(5 + link);
    }
}

static void as_tasks(void (*create)(long), long count)
{
#pragma omp parallel
#pragma omp single
    create(count);
}

static void solve(void)
{
    for (int step = 0; step < 20; step++) {
#pragma omp parallel /* sparse */
        spin(omp_get_thread_num() == 0 ? 1000 : 20000);
    }
}

static void stumble(long count)
{
    for (long i = 0; i < count; i++) {
#pragma omp parallel /* once */
        spin(i == count / 8 * 7 && omp_get_thread_num() == 1 ? 200000 : 2);
    }
}

int main(int argc, char **argv)
{
    const long scale = argc > 2 ? strtol(argv[2], NULL, 10) : 1;

    omp_set_num_threads(2);
    for (const char *phase = argv[1]; *phase; phase++) {
        if (*phase == 'b')
            barriers(50000 * scale);
        else if (*phase == 'u')
            uneven(16000 * scale, 4);
        else if (*phase == 'l')
            contend(33000 * scale);
        else if (*phase == 't')
            as_tasks(branch, 40000 * scale);
        else if (*phase == 'c')
            as_tasks(chain, 30000 * scale);
        else if (*phase == 's')
            solve();
        else if (*phase == 'o')
            stumble(16000 * scale);
        else if (*phase == 'k')
            raise(SIGKILL);
    }
    return 0;
}
