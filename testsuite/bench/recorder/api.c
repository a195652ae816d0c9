/* Prints the nanoseconds of one counter read, and of a region entered and left. */
#include <omptlog.h>
#include <stdio.h>
#include <time.h>

enum { COUNT = 2000000 };

static double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(void)
{
    omptlog_region region = omptlog_define("region", NULL);
    const double start = now_ns();

    for (int i = 0; i < COUNT; i++) {
#if defined(__x86_64__)
        __asm__ volatile("rdtsc" : : : "rax", "rdx");
#else
        __asm__ volatile("mrs x0, cntvct_el0" : : : "x0");
#endif
    }
    const double counted = now_ns();
    for (int i = 0; i < COUNT; i++) {
        omptlog_enter(region, i);
        omptlog_leave(region);
    }
    printf("counter=%f pair=%f\n", (counted - start) / COUNT, (now_ns() - counted) / COUNT);
    return 0;
}
