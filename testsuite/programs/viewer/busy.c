/* Very many records: regions of tiny chunks and tasks, and one single. Usage: busy ROUNDS */
#include <omp.h>
#include <stdlib.h>

/* Threads that wait for deferred tasks spin, which takes minutes when they outnumber the CPUs. */
static int defer;

static long fibonacci(int n)
{
    long a = 0;
    long b = 0;

    if (n < 2)
        return n;
#pragma omp task shared(a) if (defer)
    a = fibonacci(n - 1);
#pragma omp task shared(b) if (defer)
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

int main(int argc, char **argv)
{
    const long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
    long sum = 0;

    defer = omp_get_max_threads() <= omp_get_num_procs();
    for (int round = 0; round < rounds; round++) {
#pragma omp parallel reduction(+ : sum)
        {
#pragma omp for schedule(monotonic : dynamic) nowait
            for (int i = 0; i < 2000 * omp_get_num_threads(); i++)
                sum += i;
            sum += fibonacci(15);
            if (round == rounds / 2) {
#pragma omp single
                sum++;
            }
        }
    }
    return sum < 0;
}
