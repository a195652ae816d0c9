/* What a report knows of each site, thread and rank. */
#pragma once

#include "analysis/losses/classes.h"
#include "analysis/outliers.h"
#include "trace/trace.h"

enum { HISTOGRAM_BUCKETS = 64, LONGEST_KEPT = 3, SUSPECTS_KEPT = 16 };

/* For the index of a site, where serial code has no region on one side. */
#define NO_REGION UINT32_MAX

/* A stretch of one lane. */
struct instance {
    const struct lane *lane;
    int64_t start_ns;
    int64_t end_ns;
};

/* Bucket b counts the values from 2^b up to 2^(b+1); the first also counts 0. */
struct histogram {
    uint64_t count;
    uint64_t least; /* UINT64_MAX while it is empty */
    uint64_t most;
    double sum;
    uint64_t buckets[HISTOGRAM_BUCKETS];
};

/* One that may turn out to be an outlier, once all its siblings are known. */
struct suspect {
    double measure_ns;
    struct instance instance;
};

/* The spans of one kind at one site, timed inclusively. */
struct construct_profile {
    struct histogram durations_ns;
    struct instance longest[LONGEST_KEPT]; /* longest first; unused ones have no lane */
    struct measures measures;
    struct suspect suspects[SUSPECTS_KEPT]; /* greatest measure first; unused ones have 0 */
};

/* By thread number in the team, over all teams and ranks. */
struct member_profile {
    int64_t work_ns;       /* in the site's own code */
    int64_t phase_work_ns; /* in the phases named after the site */
    uint64_t heaviest;     /* in how many of those it had the most work */
};

struct site_profile {
    const struct site *site;
    enum kind kind; /* the construct that best describes it */
    uint64_t count; /* how often that ran: once per team for regions, loops and barriers */
    const struct site *region; /* of a loop: one that it ran in, or NULL */
    unsigned processes;        /* that ran it; all figures are summed over them */
    /* Work in its own code, without the constructs inside it, and the losses blamed on it. */
    int64_t time_ns[CLASS_COUNT];
    int64_t critical_ns;                              /* its tasks' work on the critical path */
    struct construct_profile *constructs[KIND_COUNT]; /* NULL for kinds that never ran here */
    struct histogram *chunk_iterations;               /* NULL without chunks */
    struct member_profile *members;
    unsigned member_count;
};

/* What the kernel says of one OpenMP thread, and how promptly it joined its teams. */
struct thread_profile {
    const struct lane *lane;
    int64_t work_ns;
    int64_t running_ns;
    int64_t preempted_ns; /* while waiting too, unlike the class */
    int64_t system_ns;
    int64_t spun_ns; /* on a CPU between regions */
    double sleeps;
    uint64_t page_faults;
    uint64_t preemptions;
    uint64_t migrations;
    int cpu;                /* the last it was seen on; -1 when unknown */
    uint64_t starts;        /* regions that it joined as a worker */
    uint64_t last_starts;   /* those in which it was the last of several workers to start */
    int64_t first_delay_ns; /* from the fork to its start, in the first of them */
    int64_t total_delay_ns;
};

/* A process and its children. A run outside MPI has one, numbered -1. */
struct rank_profile {
    int rank;
    unsigned threads;
    int64_t time_ns[CLASS_COUNT]; /* these sum to its threads x the time covered */
};

/* Told that `ns` of a thread's work, somewhere `during` that time, was of another class. */
struct delay_observer {
    void (*note)(const struct lane *lane, struct interval during, enum time_class which, int64_t ns,
                 void *context);
    void (*forget)(void *context); /* the analysis starts again */
    void *context;
};

/* The sum of its classes. */
int64_t site_thread_time_ns(const struct site_profile *site);

/* A thread's work: up to the barrier if the site has one, else in the site's own code. */
int64_t site_member_work_ns(const struct site_profile *site, unsigned index);

/* Of the time that it wanted a CPU, the part that it had one; 1 if it never did. */
static inline double thread_cpu_share(const struct thread_profile *thread)
{
    int64_t wanted_ns = thread->running_ns + thread->preempted_ns;

    return wanted_ns > 0 ? (double)thread->running_ns / (double)wanted_ns : 1;
}

ALWAYS_INLINE int64_t instance_ns(struct instance instance)
{
    return instance.end_ns - instance.start_ns;
}
