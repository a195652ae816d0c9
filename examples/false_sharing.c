/* False sharing: each thread has its own counts, but they lie between those of the others. */
#include <omp.h>

#include "example.h"

enum { VALUES = 100000000, BINS = 16 };

int main(int argc, char **argv)
{
    const int threads = omp_get_max_threads();
    const int bin_step = wants_fix(argc, argv) ? 1 : threads;
    const int thread_step = wants_fix(argc, argv) ? 512 : 1;
    long *counts = calloc((size_t)threads * 512, sizeof *counts);

#pragma omp parallel
    {
        long *own = counts + thread_step * omp_get_thread_num();

#pragma omp for
        for (unsigned i = 0; i < VALUES; i++)
            own[(i * 2654435761U >> 16) % BINS * bin_step]++;
    }

    long first_bin = 0;
    for (int thread = 0; thread < threads; thread++)
        first_bin += counts[thread_step * thread];
    printf("%ld\n", first_bin);
    free(counts);
    return 0;
}
