/* Spreads independent pieces of work over all cores. */
#pragma once

#include <stddef.h>

/* Begins `work` for each index below `count`, in order, and returns when all are done. */
void parallel_for(size_t count, void (*work)(size_t index, void *context), void *context);
