/* Finds single spans: the one under the pointer, or the next that a search matches. */
#pragma once

#include "index/index.h"

struct hunt {
    bool (*wants)(const struct situation *situation, const void *context);
    const void *context;
    bool beginnings; /* look for where a span begins, not for a stretch inside it */
    bool backward;
};

struct sighting {
    const struct lane_index *lane;
    int64_t time_ns;
    struct situation situation;
};

/* The first, or last, in the range. Decodes only summaries that hold what is wanted. */
bool hunt_lane(const struct lane_index *lane, struct interval range, const struct hunt *hunt,
               struct sighting *found);

enum { PICK_PARENTS = 8 };

struct pick {
    const struct lane_index *lane; /* NULL: nothing is picked */
    struct span span;              /* with its end */
    bool
        is_serial; /* no span, but the stretch between `after` and `before`, which may be NO_SITE */
    uint32_t after;
    uint32_t before;
    bool instant;
    bool leaf; /* a task that neither ran nor awaited another */
    int cpu;
    struct span parents[PICK_PARENTS]; /* innermost first; without their ends */
    int parent_count;
};

/* KIND_NONE stands for any OpenMP construct, and NO_SITE for any site. */
struct whereabouts {
    const struct lane_index *lane;
    int64_t time_ns;
    enum kind kind;
    uint32_t site;
};

/* The innermost span that fits. Costs a block or two once the lane is indexed. */
bool pick_at(struct whereabouts where, struct pick *pick);

/* The whole serial stretch that holds a time. False if the lane is in a construct then. */
bool pick_serial(const struct lane_index *lane, int64_t time_ns, struct pick *pick);
/* Where serial code next gives way to a construct; else the lane's end, with NO_SITE. */
struct sighting lane_next_construct(const struct lane_index *lane, int64_t time_ns);

/* Whether the span, or one around it, is of that site. */
bool pick_involves(const struct pick *pick, uint32_t site);

/* How long the thread was runnable but off the CPU within a range. */
int64_t lane_preempted_ns(const struct lane_index *lane, struct interval range);

struct delay_sums {
    double asleep_ns;
    double in_kernel_ns;
};

/* Estimates, which take a delay to be even over its stretch. */
struct delay_sums lane_delays(const struct lane_index *lane, struct interval range);
