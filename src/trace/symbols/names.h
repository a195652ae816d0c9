/* From the names that compilers give functions back to the ones that people gave them. */
#pragma once

#include <stdbool.h>

/* Whether the compiler made this function out of the body of a construct. */
bool name_is_outlined(const char *name);

/*
 * "mesh::refine" for a C++ or Fortran symbol, without parameters or the suffix of a clone or an
 * outlined part. NULL if that leaves nothing. For g_free.
 */
char *name_from_symbol(const char *symbol);
