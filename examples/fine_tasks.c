/* Tasks that are too fine: without a cut-off, each does a single addition. */
#include "example.h"

enum { N = 27, CUT_OFF = 20 };

static long serial_fibonacci(int n)
{
    return n < 2 ? n : serial_fibonacci(n - 1) + serial_fibonacci(n - 2);
}

static long fibonacci(int n, int cut_off)
{
    long first = 0;

    if (n < cut_off)
        return serial_fibonacci(n);
#pragma omp task shared(first)
    first = fibonacci(n - 1, cut_off);
    long second = fibonacci(n - 2, cut_off);
#pragma omp taskwait
    return first + second;
}

int main(int argc, char **argv)
{
    int cut_off = wants_fix(argc, argv) ? CUT_OFF : 2;
    long result = 0;

#pragma omp parallel
#pragma omp single
    result = fibonacci(N, cut_off);

    printf("%ld\n", result);
    return 0;
}
