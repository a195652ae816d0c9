/* Two threads take two locks in opposite orders. With an argument it hangs; else it is killed. */
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

#include "work.h"

static omp_lock_t savings, current;

static void transfer(omp_lock_t *from, omp_lock_t *to)
{
    omp_set_lock(from); /* first */
#pragma omp barrier
    WORK_MS(20);
    omp_set_lock(to); /* second */
}

int main(int argc, char **argv)
{
    omp_init_lock(&savings);
    omp_init_lock(&current);
#pragma omp parallel num_threads(4)
    {
#pragma omp for schedule(dynamic)
        for (int account = 0; account < 24; account++)
            WORK_MS(8 + 12 * scatter(account));
        if (omp_get_thread_num() < 2) {
            transfer(omp_get_thread_num() ? &savings : &current,
                     omp_get_thread_num() ? &current : &savings);
        } else {
#pragma omp barrier
            WORK_MS(150);
            printf("%s is stuck\n", argv[0]);
            fflush(stdout);
            ualarm(argc > 1 ? 0 : 100000, 0);
        }
    }
}
