/* Chooses the name of the process's trace, and creates it. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

struct destination {
    char path[PATH_MAX];    /* absolute: the program may change directory */
    size_t start_dir_bytes; /* of `path`, which messages leave out */
    char program[NAME_MAX + 1];
    int rank;      /* -1 outside MPI */
    bool is_child; /* forked from a traced process, whose file name it must not take */
};

/* Reads OMPTLOG_OUTPUT and the current directory. */
void destination_init(struct destination *destination, int rank);
/* Creates an empty file under a name that nothing has. Gives 0 or an errno. */
int destination_create(const struct destination *destination, char path[PATH_MAX]);
