/* What a span has to do with others: a task's creator and dependences, a mutex's holder, a late
 * rank. */
#pragma once

#include "index/pick.h"

enum link_role { LINK_CREATOR, LINK_PREDECESSOR, LINK_SUCCESSOR, LINK_HOLDER, LINK_LATE_RANK };

struct link {
    enum link_role role;
    struct whereabouts other; /* picks the span at the far end */
    int64_t other_ns;         /* where the arrow touches that, and the span asked about */
    int64_t own_ns;
};

/* An array of struct link. May read much of the process; stops early once `*cancel` is set. */
GArray *links_find(const struct index *index, const struct pick *pick, const gint *cancel);
