/* One routine with a region, and one with a task, each called from two places. */
static int sum;

__attribute__((noinline)) static void library_routine(void)
{
#pragma omp parallel num_threads(2) /* the region */
    __atomic_fetch_add(&sum, 1, __ATOMIC_RELAXED);
}

__attribute__((noinline)) static void recurse(int depth)
{
    if (depth == 0) {
#pragma omp task
        __atomic_fetch_add(&sum, 1, __ATOMIC_RELAXED);
        return;
    }
    recurse(depth - 1);
    recurse(depth - 1);
}

int main(void)
{
    library_routine(); /* first caller */
    library_routine(); /* second caller */
    recurse(12);
    return sum != 4 + 4096;
}
