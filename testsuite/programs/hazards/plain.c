/*
 * Control: nothing unusual happens.  A tracer that fails here is not set up
 * correctly, and its results on the other cases mean nothing.
 */
#include <stdio.h>

#include "regions.h"

int main(void)
{
    run_regions(10);
    printf("entries=%d\n", entries);
    return 0;
}
