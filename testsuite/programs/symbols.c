/* Every construct in the places where compilers blur its line. Comments name the pragmas. */
#include <omp.h>
#include <stdio.h>

#define APART __attribute__((noinline))

static volatile long sink;
static volatile int count = 64;

#ifdef INLINE_WORK
#define WORK_PLACE inline __attribute__((always_inline))
#else
#define WORK_PLACE APART
#endif

static WORK_PLACE void work(long amount)
{
    sink += amount;
}

static APART void ends_in_region(void)
{
    work(1);
#pragma omp parallel // tail region
    work(2);
}

static APART void calls_last(void)
{
    work(3);
    ends_in_region();
}

static inline __attribute__((always_inline)) void inlined(void)
{
#pragma omp critical // inlined critical
    work(4);
    work(5);
}

static APART void orphaned(int n)
{
    work(6);
#pragma omp for schedule(dynamic) // orphaned loop
    for (int i = 0; i < n; i++)
        work(i);
    work(7);
}

static APART void worksharing(int n)
{
    work(8);

#pragma omp parallel // plain region
    {
        work(9);

#pragma omp for schedule(dynamic, 4) // dynamic loop
        for (int i = 0; i < n; i++) {
            work(i);
        }
        work(10);

#pragma omp single // plain single
        {
            work(11);
        }
#pragma omp for // static loop
        for (int i = 0; i < n; i++) {
            work(i);
            work(1);
        }
        inlined();
        orphaned(n);
#pragma omp barrier // explicit barrier
        work(12);
    }
    work(13);
}

static APART void combined(int n)
{
    long sum = 0;

    work(14);

#pragma omp parallel for schedule(dynamic) // combined variable
    for (int i = 0; i < n; i++)
        work(i);

#pragma omp parallel for schedule(guided) // combined constant
    for (int i = 0; i < 64; i++)
        work(i);

#pragma omp parallel for reduction(+ : sum) // combined static
    for (int i = 0; i < n; i++)
        sum += i;

    for (int step = 0; step < n / 16; step++) {
#pragma omp parallel // first repeated
        work(15);
        work(sum);
#pragma omp parallel // second repeated
        work(16);
    }
}

static APART void tasks(int n)
{
#pragma omp parallel // task region
#pragma omp single   // task single
    {
        for (int i = 0; i < n; i++) {
            work(17);

#pragma omp task firstprivate(i) // outer task
            {
#pragma omp task // inner task
                work(i);
                work(18);
            }
        }
#pragma omp taskwait // plain taskwait
        work(19);
    }
    work(20);
}

int main(void)
{
    ends_in_region();
    calls_last();
    worksharing(count);
    combined(count);
    tasks(count);
    puts("done");
    return 0;
}
