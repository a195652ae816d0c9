/* What a program and the libraries that it is linked to have to do with OpenMP. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LIBGOMP "libgomp.so.1"

struct import {
    char *symbol;
    char *version;
    char *module;
};

/* Texts are paths, and NULL where there is no such thing. */
struct linkage {
    char *libomp;         /* under whichever name */
    char *libgomp;        /* GCC's own, loaded by its usual name */
    char *private_gomp;   /* a module that has GCC's runtime inside, or is a renamed copy of it */
    char *other_tool;     /* a module that brings an OMPT tool of its own */
    char *missing;        /* the name of a library that the loader cannot find */
    GArray *gomp_imports; /* struct import */
};

/*
 * Asks the program's dynamic loader what it would load in this environment, and runs none of it.
 * `program` must be the real path, from which $ORIGIN is taken.
 */
struct linkage *linkage_inspect(const char *program, char **environment);
void linkage_free(struct linkage *linkage);
