/* The program behind the trace with stack samples: an inlined call on two threads, and a sleep. */
#include <unistd.h>

static inline __attribute__((always_inline)) double step(double x)
{
    return 3.9 * x * (1 - x);
}

static __attribute__((noinline)) double iterate(double x)
{
    for (int i = 0; i < 10000000; i++)
        x = step(x);
    return x;
}

int main(void)
{
    double sum = 0;

#pragma omp parallel num_threads(2) reduction(+ : sum)
    sum += iterate(0.3);
    usleep(60000);
    return sum < 0;
}
