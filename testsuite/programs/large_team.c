/* large_team REGIONS [kill]: regions of 64 threads, each taking a lock of its own ten times. */
#include <omp.h>
#include <signal.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    for (long regions = argc > 1 ? strtol(argv[1], NULL, 10) : 1; regions > 0; regions--) {
#pragma omp parallel num_threads(64)
        {
            omp_lock_t lock;

            omp_init_lock(&lock);
            for (int i = 0; i < 10; i++) {
                omp_set_lock(&lock);
                omp_unset_lock(&lock);
            }
            omp_destroy_lock(&lock);
        }
    }
    if (argc > 2)
        raise(SIGKILL);
    return 0;
}
