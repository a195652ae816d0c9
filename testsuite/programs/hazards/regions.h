/* The ordinary work around a hazard: per region, four members, criticals, barriers and joins. */
#pragma once

static int entries;

/* Kept out of line so that the runtime does not start on entry to main(). */
__attribute__((noinline)) static void run_regions(int count)
{
    for (int i = 0; i < count; i++) {
#pragma omp parallel num_threads(4)
        {
#pragma omp critical
            entries++;
#pragma omp barrier
        }
    }
}
