/* Both branches end in the same inlined regions, so clang keeps one copy and gives it no line. */
#include <stdio.h>

static void repeat(void)
{
    puts("first");
#pragma omp parallel // merged region
    puts("inside");
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        repeat();
        perror(argv[1]);
    } else {
        repeat();
        putchar('\n');
    }
    return 0;
}
