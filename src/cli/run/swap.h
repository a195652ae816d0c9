/*
 * Puts libomp in the place of GCC's libgomp, which has no tool interface: a link named
 * libgomp.so.1, first on the library path. Preloading libomp instead would let libgomp start too,
 * and bind the program to one CPU before libomp has seen the others.
 */
#pragma once

#include "cli/run/linkage.h"

#define VARIABLE_LIBOMP "OMPTLOG_LIBOMP"

/*
 * Changes the environment, unless the program imports something that libomp lacks or there is no
 * libomp to be found.
 */
bool swap_arrange(char ***environment, const struct linkage *linkage, GError **error);
