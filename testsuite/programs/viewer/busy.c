/* Very many records: tiny regions of chunks and tasks, and one single. Usage: busy ROUNDS */
#include <omp.h>
#include <stdlib.h>

static long fibonacci(int n)
{
    long a = 0;
    long b = 0;

    if (n < 2)
        return n;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
#pragma omp task shared(b)
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

int main(int argc, char **argv)
{
    const int rounds = argc > 1 ? atoi(argv[1]) : 100;
    long sum = 0;

    for (int round = 0; round < rounds; round++) {
#pragma omp parallel reduction(+ : sum)
        {
#pragma omp for schedule(dynamic) nowait
            for (int i = 0; i < 500 * omp_get_num_threads(); i++)
                sum += i;
            sum += fibonacci(11);
            if (round == rounds / 2) {
#pragma omp single
                sum++;
            }
        }
    }
    return sum < 0;
}
