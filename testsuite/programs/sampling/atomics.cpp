// A team adds to one variable. The argument says how.
#include <atomic>
#include <cstdio>
#include <string>

#include "burn.h"

enum { ROUNDS = 100000 };

int main(int argc, char **argv)
{
    const std::string how = argc > 1 ? argv[1] : "";
    std::atomic<long> count{0};
    static long bins[8];
    double shared = 0, reduced = 0;

#pragma omp parallel num_threads(how == "alone" ? 1 : 2) reduction(+ : reduced)
    for (double until = thread_cpu_s() + 0.3; thread_cpu_s() < until;) {
        if (how == "class") {
            for (int i = 0; i < ROUNDS; i++)
                count.fetch_add(2), count.fetch_add(1), count.fetch_add(3); /* counting */
        } else if (how == "bins") {
            for (unsigned i = 0; i < ROUNDS; i++) {
                const unsigned bin = (i * 2654435761U >> 16) % 8;
#pragma omp atomic
                bins[bin]++; /* binning */
            }
        } else if (how == "reduction") {
            for (int i = 0; i < ROUNDS; i++)
                reduced += i;
        } else {
            for (int i = 0; i < ROUNDS; i++) {
#pragma omp atomic
                shared += i; /* adding */
            }
        }
    }
    std::printf("%g\n", shared + reduced + (double)(count + bins[0]));
}
