/* What the examples share: their one argument, and something to compute. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline bool wants_fix(int argc, char **argv)
{
    if (argc > 2 || (argc == 2 && strcmp(argv[1], "fix") != 0)) {
        fprintf(stderr, "Usage: %s [fix]\n", argv[0]);
        exit(2);
    }
    return argc == 2;
}

/* Takes a few nanoseconds a step, and touches no memory. As a call, it never vectorises. */
__attribute__((noinline, unused)) static double simulate(double start, long steps)
{
    double x = 1 / (2 + start);

    for (long i = 0; i < steps; i++)
        x = 3.9 * x * (1 - x);
    return x;
}
