/* Where each thread was when its process died, or is now if that still runs. */
#pragma once

#include "view/document.h"

/* The value for `document->endings`. Slow; safe on any thread. */
GPtrArray *endings_find(const struct document *document, const gint *cancel);

/* Such as "waiting for lock at bank.c:12". NULL if the thread ended properly. */
char *ending_text(const struct document *document, const struct lane_index *lane);
