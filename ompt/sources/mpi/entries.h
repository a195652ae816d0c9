/*
 * Puts a wrapper in every module's imports of MPI_X and PMPI_X, but for the MPI library's own.
 * Fortran's bindings are such modules, so they need no wrappers. A profiling tool keeps its turn:
 * the wrapper of MPI_X leads to the tool, and its PMPI_X passes straight through.
 */
#pragma once

#include <link.h>

/* The module that defines PMPI_Init; NULL until one has been found. */
const struct link_map *entries_library(void);
