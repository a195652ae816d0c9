// Exceptions and thread cancellation unwind as usual beside the recorder's own unwinder.
#include <atomic>
#include <cstdio>
#include <pthread.h>
#include <stdexcept>

static std::atomic<int> caught, destroyed;

struct witness {
    ~witness()
    {
        destroyed++;
    }
};

static void fail()
{
    witness unwound;
    throw std::runtime_error("expected");
}

static void *run_and_exit(void *)
{
    witness unwound;
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskloop num_tasks(4)
    for (int i = 0; i < 4; i++) {
        try {
            fail();
        } catch (const std::runtime_error &) {
            caught++;
        }
    }
    pthread_exit(nullptr);
}

int main()
{
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        pthread_create(&thread, nullptr, run_and_exit, nullptr);
        pthread_join(thread, nullptr);
    }
    std::printf("caught=%d destroyed=%d\n", caught.load(), destroyed.load());
}
