/* Creates 200 tasks in each round, half of them untied. */
#ifndef ROUNDS
#define ROUNDS 1
#endif

static _Atomic int work;

__attribute__((noinline)) static void spawn(void)
{
    for (int i = 0; i < 100; i++) {
#pragma omp task untied
        {
#pragma omp task
            work++;
#pragma omp taskwait
        }
    }
}

int main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel
#pragma omp single
        spawn();
    }
    return 0;
}
