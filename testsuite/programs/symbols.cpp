/* Constructs inside the kinds of C++ function whose names take work. */
#include <stdio.h>

#define APART __attribute__((noinline))

static volatile long sink;

namespace mesh
{
template <typename T> struct Grid {
    APART void refine(T amount) const;
};

template <typename T> void Grid<T>::refine(T amount) const
{
#pragma omp parallel // method region
    {
#pragma omp critical // method critical
        sink = sink + static_cast<long>(amount);
        sink = 1;
    }
}

template <typename T> APART T smooth(T amount)
{
    auto before = [](T value) APART { sink = static_cast<long>(value); };

    before(amount);
#pragma omp parallel // template region
    {
#pragma omp task // template task
        before(amount);
        sink = 2;
    }
    return amount;
}
} // namespace mesh

namespace
{
APART void hidden()
{
#pragma omp parallel // hidden region
    sink = 3;
}
} // namespace

int main()
{
    auto step = []() APART {
#pragma omp parallel // lambda region
        sink = 4;
    };

    mesh::Grid<double>().refine(1);
    mesh::smooth(2);
    hidden();
    step();
    puts("done");
}
