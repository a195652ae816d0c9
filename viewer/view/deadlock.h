/* Threads that had ended up waiting for each other. */
#pragma once

#include "view/document.h"

/* A thread waits in `wait` for the next of the cycle. */
struct deadlock_step {
    const struct lane_index *lane;
    const struct span *wait;
    const struct span *hold; /* of the next thread; NULL if `wait` is a barrier that it lacks */
};

/* One cycle of struct deadlock_step, which points into the document's endings. May be empty. */
GArray *deadlock_find(const struct document *document);
