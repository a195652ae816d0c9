/* Spreads independent pieces of work over all cores. */
#pragma once

#include <stddef.h>

/* Calls `work` once for each index below `count`, and returns when all are done. */
void parallel_for(size_t count, void (*work)(size_t index, void *context), void *context);
