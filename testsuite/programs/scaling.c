/* scaling [THREADS]: one region, on that many threads or else on as many as OpenMP chooses. */
#include <omp.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int members = 0;

    if (argc > 1)
        omp_set_num_threads((int)strtol(argv[1], NULL, 10));
#pragma omp parallel reduction(+ : members)
    members++;
    return members == 0;
}
