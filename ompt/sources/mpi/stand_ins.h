/* What libomptlog-preload.so calls for MPI's first function, which may come from a late module. */
#pragma once

#include "guest/guest.h"

/* X(name, function, whether it is the profiling form) */
#define FOR_EACH_MPI_STAND_IN(X)                                                                   \
    X(MPI_Init, Init, 0)                                                                           \
    X(MPI_Init_thread, Init_thread, 0) X(PMPI_Init, Init, 1) X(PMPI_Init_thread, Init_thread, 1)

#define X(name, ...)                                                                               \
    EXPORTED int omptlog_wrap_##name(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d);
FOR_EACH_MPI_STAND_IN(X)
#undef X
