/*
 * Thread 0 holds a simple lock and (twice over) a nestable one, while three
 * threads test each ten times in vain.  A failed test announces an attempt and
 * nothing else, and older runtimes report it as a blocking one.  The trace must
 * show no wait left open, and no hold, for those 60 attempts.  Then every
 * thread takes the simple lock once.  Attempts: 3 + 60 + 4.  Holds: 2 + 4, as
 * setting a nestable lock again is not a new hold.
 */
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>

int main(void)
{
    omp_lock_t simple;
    omp_nest_lock_t nestable;
    atomic_int failures = 0;
    int entries = 0;

    omp_init_lock(&simple);
    omp_init_nest_lock(&nestable);
#pragma omp parallel num_threads(4)
    {
        int holder = omp_get_thread_num() == 0;

        if (holder) {
            omp_set_lock(&simple);
            omp_set_nest_lock(&nestable);
            omp_set_nest_lock(&nestable);
        }
#pragma omp barrier
        for (int i = 0; !holder && i < 10; i++) {
            failures += !omp_test_lock(&simple);
            failures += !omp_test_nest_lock(&nestable);
        }
#pragma omp barrier
        if (holder) {
            omp_unset_nest_lock(&nestable);
            omp_unset_nest_lock(&nestable);
            omp_unset_lock(&simple);
        }
        omp_set_lock(&simple);
        entries++;
        omp_unset_lock(&simple);
    }
    omp_destroy_nest_lock(&nestable);
    omp_destroy_lock(&simple);
    printf("failures=%d entries=%d\n", failures, entries);
    return 0;
}
