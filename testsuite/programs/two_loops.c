/*
 * Two loops that sleep, and so take the same time on a busy machine. Arguments: the milliseconds
 * for each iteration of the first and of the second, and optionally "abort".
 */
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    useconds_t first_us = 1000 * (useconds_t)strtoul(argv[1], NULL, 10);
    useconds_t second_us = 1000 * (useconds_t)strtoul(argv[2], NULL, 10);

    /* an edit goes here */
#pragma omp parallel for /* first */
    for (int i = 0; i < 4; i++)
        usleep(first_us);
    if (argc > 3)
        abort();
#pragma omp parallel for /* second */
    for (int i = 0; i < 4; i++)
        usleep(second_us);
    return 0;
}
