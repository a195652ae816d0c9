/*
 * Like a daemon, the program closes every descriptor above 2 and opens files of
 * its own, which get the same numbers.  A tracer (or its unwinder) that kept a
 * descriptor now reads, writes or closes the program's files.  Each file must
 * stay open, at offset 0 and with its own content; as a tracer may also write
 * at exit, each must still hold just "mine\n" once the process is gone.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "regions.h"

enum { FILES = 32, HIGHEST_DESCRIPTOR = 65535 };

static const char content[] = "mine\n";
static const ssize_t length = sizeof content - 1;

static int is_intact(int fd)
{
    char buffer[64];

    return lseek(fd, 0, SEEK_CUR) == 0 && pread(fd, buffer, sizeof buffer, 0) == length &&
           memcmp(buffer, content, length) == 0;
}

int main(void)
{
    int fds[FILES];
    int intact = 0;

    run_regions(5);
    for (int fd = 3; fd <= HIGHEST_DESCRIPTOR; fd++)
        close(fd);
    for (int i = 0; i < FILES; i++) {
        char name[32];

        snprintf(name, sizeof name, "own-%02d.txt", i);
        fds[i] = open(name, O_RDWR | O_CREAT | O_TRUNC, 0666);
        if (fds[i] < 0 || pwrite(fds[i], content, length, 0) != length) {
            perror(name);
            return 1;
        }
    }
    run_regions(1000);
    /* New threads and new code, which no unwinder has in its caches yet. */
#pragma omp parallel num_threads(8)
    {
#pragma omp critical
        entries++;
#pragma omp barrier
    }
    for (int i = 0; i < FILES; i++)
        intact += is_intact(fds[i]);
    printf("entries=%d intact=%d\n", entries, intact);
    return 0;
}
