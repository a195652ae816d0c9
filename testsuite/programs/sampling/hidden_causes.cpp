/* Losses whose cause no event shows. The argument picks one. */
#include <omp.h>
#include <pthread.h>

#include <atomic>
#include <string>

#include "burn.h"

#if defined(__x86_64__)
#include <xmmintrin.h>

static void denormals()
{
    static volatile float tiny = 1e-41F;

#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
        BURN(0.05);
    } else {
        REPEAT_FOR(0.4, tiny = tiny * 0.75F + 1e-41F);
    }
}
#endif

enum { BINS = 100000 };
static double bins[BINS];

static void array_reduction()
{
    for (const double until = thread_cpu_s() + 0.4; thread_cpu_s() < until;) {
#pragma omp parallel for reduction(+ : bins) num_threads(2) /* reducing */
        for (int i = 0; i < 20; i++)
            bins[i] += 1;
    }
}

static void small_histogram()
{
    long counts[16] = {};

    for (const double until = thread_cpu_s() + 0.4; thread_cpu_s() < until;) {
#pragma omp parallel for reduction(+ : counts) num_threads(2)
        for (long i = 0; i < 10000000; i++)
            counts[i * i % 16]++;
    }
    bins[0] = (double)counts[0];
}

static void orphan()
{
#pragma omp parallel num_threads(2)
    BURN(0.01);
#pragma omp for nowait /* orphaned */
    for (int i = 0; i < 4; i++)
        BURN(0.1);
}

template <class Body> __attribute__((noinline)) static void parallel_for(int count, Body body)
{
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < count; i++)
        body(i);
}

static void wrapped()
{
    parallel_for(20, [](int) { BURN(0.005); });
    parallel_for(20, [](int i) { BURN(i < 10 ? 0.04 : 0.001); }); /* uneven */
}

static std::atomic<bool> is_done;

static void *help(void *)
{
    BURN(0.4); /* helping */
    is_done = true;
    return nullptr;
}

static void other_thread()
{
    pthread_t helper;

    pthread_create(&helper, nullptr, help, nullptr);
    while (!is_done) {
#pragma omp parallel num_threads(2)
        BURN(0.01);
    }
    pthread_join(helper, nullptr);
}

int main(int, char **argv)
{
    const std::string name = argv[1];

#define CASE(function)                                                                             \
    if (name == #function)                                                                         \
    function()
#if defined(__x86_64__)
    CASE(denormals);
#endif
    CASE(array_reduction);
    CASE(small_histogram);
    CASE(orphan);
    CASE(wrapped);
    CASE(other_thread);
    return bins[1] < 0;
}
