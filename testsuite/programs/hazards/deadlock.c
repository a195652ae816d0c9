/* Two threads take two locks in opposite orders. A third has only tested one, in vain. */
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    omp_lock_t locks[2];

    omp_init_lock(&locks[0]);
    omp_init_lock(&locks[1]);
#pragma omp parallel num_threads(3)
    {
        const int self = omp_get_thread_num();

        if (self < 2)
            omp_set_lock(&locks[self]); /* held */
#pragma omp barrier
        if (self < 2)
            omp_set_lock(&locks[1 - self]); /* wanted */
        printf("tested=%d\n", omp_test_lock(&locks[0]));
        fflush(stdout);
        pause();
    }
    return 0;
}
