/* The user's line of an MPI call, which from Fortran lies beyond a library of bindings. */
#pragma once

#include "guest/modules.h"
#include "sources/mpi/call.h"

/* Calls must not overlap. */
void callers_add_bindings(struct code_range code);
uint32_t caller_site(const struct mpi_call *call);
