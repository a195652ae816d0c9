/* An OpenMP library for hosts that know nothing of OpenMP. */
#include <omp.h>

int count_threads(void);

int count_threads(void)
{
    int threads = 0;

#pragma omp parallel reduction(+ : threads)
    threads++;
#ifdef NEEDS_LIBGOMP
    omp_display_env(0);
#endif
    return threads;
}
