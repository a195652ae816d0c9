/* Two threads take two locks in opposite orders, say "stuck", and hang. */
#include <omp.h>
#include <stdio.h>

int main(void)
{
    omp_lock_t locks[2];

    omp_init_lock(&locks[0]);
    omp_init_lock(&locks[1]);
#pragma omp parallel num_threads(2) // region
    {
        int own = omp_get_thread_num();

        omp_set_lock(&locks[own]); // first lock
#pragma omp barrier
        if (own == 0) {
            puts("stuck");
            fflush(stdout);
        }
        omp_set_lock(&locks[1 - own]); // second lock
        puts("free");
    }
    return 0;
}
