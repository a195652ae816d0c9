/* A finding is a cause, the figures that show it, and a remedy. src/present/ has the words. */
#pragma once

#include "analysis/losses/host.h"

enum remedy {
    REMEDY_BALANCE_RANKS,
    REMEDY_BALANCE_STEPS,
    REMEDY_SHARE_RANK_SERIAL,
    REMEDY_DOUBT_RANK_SPEED,
    REMEDY_BALANCE_RANKS_IF_WAITING,

    REMEDY_COMBINE_MESSAGES,
    REMEDY_OVERLAP_COMMUNICATION,
    REMEDY_LESS_FILE_ACCESS,
    REMEDY_LOOK_FOR_LATE_RANK,

    REMEDY_FIT_QUOTA,
    REMEDY_RAISE_QUOTA,

    REMEDY_CHANGE_PLACES,
    REMEDY_CHECK_OWN_BINDING,
    REMEDY_UNBIND_RANK,
    REMEDY_UNBIND,

    REMEDY_ONE_RUNTIME,
    REMEDY_ONE_LEVEL,
    REMEDY_SHARE_AMONG_TEAMS,
    REMEDY_SHARE_AMONG_PROCESSES,
    REMEDY_MORE_CPUS,
    REMEDY_QUIET_OTHER_THREADS,
    REMEDY_LET_WORKERS_SLEEP,

    REMEDY_LET_WORKERS_SPIN,

    REMEDY_AVOID_HIDDEN_LOCK,
    REMEDY_SHORTEN_OWN_LOCK,
    REMEDY_SHORTEN_SAMPLED_LOCK,
    REMEDY_AVOID_ATOMIC,

    REMEDY_BATCH_WAITS,
    REMEDY_OVERLAP_WAIT,
    REMEDY_OVERLAP_UNLESS_MPI,

    REMEDY_KEEP_MEMORY,
    REMEDY_REUSE_MEMORY,
    REMEDY_FEWER_CALLS,

    REMEDY_PARALLELISE,
    REMEDY_PARALLELISE_UNLESS_IO,
    REMEDY_PARALLELISE_UNLESS_MPI,
    REMEDY_PARALLELISE_UNLESS_THREADED,
    REMEDY_MERGE_REGIONS,
    REMEDY_ADD_PARALLEL,
    REMEDY_ADD_PARALLEL_IF_LOOP,
    REMEDY_COMPILE_WITH_OPENMP,
    REMEDY_LOAD_LESS,
    REMEDY_CHEAPER_IO,
    REMEDY_INTERPRET_LESS,
    REMEDY_THREAD_LIBRARY,

    REMEDY_CREATE_TASKS_FIRST,
    REMEDY_SHARE_SOLO_WORK,
    REMEDY_MORE_SECTIONS,
    REMEDY_CHECK_TEAM_SIZE,
    REMEDY_CHECK_CLAUSES,
    REMEDY_RESTORE_SETTING,
    REMEDY_CHECK_OUTER_TEAM,

    REMEDY_FLUSH_DENORMALS,
    REMEDY_DISTRIBUTE,
    REMEDY_SPLIT_SECTION,
    REMEDY_DYNAMIC_IF_LOOP,
    REMEDY_DIVIDE_EVENLY,
    REMEDY_MORE_ITERATIONS,
    REMEDY_ENOUGH_CHUNKS,
    REMEDY_MERGE_PHASES,
    REMEDY_DOUBT_SLIGHT,
    REMEDY_DYNAMIC,
    REMEDY_DYNAMIC_FOR_GUIDED,
    REMEDY_SMALLER_CHUNKS,
    REMEDY_LONGEST_ITERATIONS_FIRST,

    REMEDY_SHORTEN_ORDERED,
    REMEDY_REDUCTION,
    REMEDY_SHORTEN_HOLD,
    REMEDY_SHORTEN_CRITICAL,

    REMEDY_DROP_DEPENDENCES,
    REMEDY_SPLIT_TASKS,

    REMEDY_AVOID_ARRAY_REDUCTION,
    REMEDY_OUTER_LOOP,
    REMEDY_DROP_NESTED,
    REMEDY_FEWER_BARRIERS,
    REMEDY_LARGER_CHUNKS,
    REMEDY_CUT_OFF,

    REMEDY_ADD_FOR,
    REMEDY_CHECK_DIVISION,
    REMEDY_DROP_OUTER_REGION,
    REMEDY_DIVIDE_AMONG_RANKS,

    REMEDY_SEPARATE_WRITES,
    REMEDY_SEPARATE_CACHED_WRITES,
    REMEDY_MOVE_LESS_MEMORY,
    REMEDY_CHECK_MEMORY_USE,
    REMEDY_OWN_CORES,

    REMEDY_CHECK_BINDING,
    REMEDY_BIND,
    REMEDY_QUIETER_HOST,
    REMEDY_STOP_RIVALS,
};

/* Time in the program's code that was not work. */
struct delay_evidence {
    double asleep_ns;
    double system_ns;
    double code_ns; /* all the time in that code, these two included */
    double sleeps;  /* 0 if unknown */
    double page_faults;
    double atomic_ns; /* for REMEDY_AVOID_ATOMIC */
    bool may_be_huge_pages;
    bool is_allocating; /* some of the system time is that of malloc and free */
};

/* All the stretches between the same two regions. */
struct serial_evidence {
    const struct site *after; /* this and the next are NULL where there is no region */
    const struct site *before;
    const struct site *name; /* of a named region that fills most of the worst; may be NULL */
    uint64_t count;
    unsigned processes;
    double mean_ns;
    bool opens_process; /* the worst one does */
    bool closes_process;
};

struct limited_evidence {
    double sections; /* this and the next are means */
    double team_size;
    unsigned threads; /* of the process; 0 if the run has several */
};

struct imbalance_evidence {
    double ratio; /* of the most work to the mean */
    double phases;
    unsigned usual_thread; /* that most often had the most work */
    uint64_t usual_phases; /* how often */
    bool varies;           /* too seldom to name that thread */
    double iterations;     /* this and the next are means, for REMEDY_ENOUGH_CHUNKS */
    double chunks;
};

struct lock_evidence {
    enum kind kind;
    double entries;
    int64_t waited_ns;
    int64_t entering_ns; /* 0 if that is small beside the wait */
};

/* Of the phases that had the site's tasks on their critical path. All 0 if that is unknown. */
struct starved_evidence {
    double parallelism;
    double path_ns;
    double own_share;
};

/* The instances of a site that are small beside what the runtime takes for each. */
struct grain {
    enum kind kind; /* PARALLEL, BARRIER, CHUNK or TASK */
    double count;
    double work_ns; /* of one, on one thread */
    double cost_ns;
};

/* The work of a site in whole runs, summed over the threads. */
struct growth_evidence {
    unsigned first_threads;
    unsigned last_threads;
    double first_ns;
    double last_ns;
    double line_share; /* of the growth, at the finding's site if that is a hot line; else 0 */
    double peak_bytes; /* of memory; 0 if unknown */
};

enum { LATE_RANKS_NAMED = 8 };

struct rank_evidence {
    struct {
        const struct process *process;
        double share;         /* of the waiting */
    } late[LATE_RANKS_NAMED]; /* most first */
    unsigned count;           /* of all that were late */
    const struct site *call;  /* that waited longest at one time */
    double ratio; /* of their time there to the waiting ranks'; from totals alone, to the mean */
};

struct communication_evidence {
    double calls;
    double mean_ns;
};

/* For the causes around the program. */
struct host_evidence {
    const struct host *host;
    const struct thread_profile *thread; /* the most preempted; may be NULL */
    struct variable variable;            /* that is to blame */
    unsigned teams;                      /* for REMEDY_SHARE_AMONG_TEAMS */
    int64_t spare_ns; /* for REMEDY_MORE_CPUS: the most that fewer threads could gain */
    int shared_cpu;   /* for REMEDY_CHECK_BINDING */
    double sleeps;    /* for REMEDY_LET_WORKERS_SPIN */
};

/* A line that samples show to be a better name for a finding than its site. */
struct named_place {
    const struct site *site; /* not one of the trace's; NULL if there is none */
    const char *entry;       /* the function that it calls, which has the site; may be NULL */
};

struct finding {
    enum cause cause;
    enum remedy remedy;
    const struct site *site;            /* never NULL, but may be the unknown site */
    const struct site_profile *profile; /* NULL for a loss in serial code */
    struct named_place place;
    int64_t lost_ns;      /* thread time */
    int64_t gain_ns;      /* wall time */
    double gain_below_ns; /* how much less, and how much more, the gain may be; 0 if unknown */
    double gain_above_ns;
    bool estimate;
    struct {
        bool is_known;
        uint32_t after; /* as in `struct stretch` */
        uint32_t before;
    } stretch;             /* of serial code that it is about */
    GArray *others;        /* struct finding: the smaller ones that it includes; may be NULL */
    bool is_spread;        /* the site is only where most of it was */
    struct instance worst; /* its lane is never NULL */
    union {
        struct delay_evidence delay;
        struct serial_evidence serial;
        struct limited_evidence limited;
        struct imbalance_evidence imbalance;
        struct lock_evidence lock;
        struct starved_evidence starved;
        struct grain too_fine;
        struct growth_evidence growth;
        struct host_evidence around;
        struct rank_evidence ranks;
        struct communication_evidence communication;
    };
};

/* The line to show to the user. */
static inline const struct site *finding_line(const struct finding *finding)
{
    return finding->place.site ? finding->place.site : finding->site;
}

static inline bool finding_is_about_other_threads(const struct finding *finding)
{
    return finding->remedy == REMEDY_QUIET_OTHER_THREADS ||
           finding->remedy == REMEDY_LET_WORKERS_SLEEP ||
           finding->remedy == REMEDY_PARALLELISE_UNLESS_THREADED;
}

static inline size_t finding_other_count(const struct finding *finding)
{
    return finding->others ? finding->others->len : 0;
}

static inline const struct finding *finding_other(const struct finding *finding, size_t index)
{
    return &g_array_index(finding->others, struct finding, index);
}

/* The finding itself or one that it includes; NULL if none is at that site. */
static inline const struct finding *finding_at(const struct finding *finding,
                                               const struct site *site)
{
    for (size_t i = 0; finding->site != site && i < finding_other_count(finding); i++)
        if (finding_other(finding, i)->site == site)
            return finding_other(finding, i);
    return finding->site == site ? finding : NULL;
}
