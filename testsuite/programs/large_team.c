/*
 * large_team REGIONS [kill|setuid]: regions of 64 threads, each taking a lock of its own ten times.
 * It is killed at the end, or changes its user halfway.
 */
#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NOBODY = 65534 };

int main(int argc, char **argv)
{
    const long regions = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    const char *mode = argc > 2 ? argv[2] : "";

    for (long region = 0; region < regions; region++) {
        if (region == regions / 2 && strcmp(mode, "setuid") == 0 && setuid(NOBODY) != 0)
            return 1;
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
    if (strcmp(mode, "kill") == 0)
        raise(SIGKILL);
    return 0;
}
