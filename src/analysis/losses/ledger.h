/* What the replay of a process adds up, and the sums of that over a rank and over a run. */
#pragma once

#include "analysis/losses/profiles.h"
#include "base/id_table.h"
#include "format/compiler.h"

/* The range of what a fault on a small page takes. One on a huge page clears 2 MB. */
enum { QUICK_PAGE_FAULT_NS = 1000, SLOW_PAGE_FAULT_NS = 20000, HUGE_PAGE_FAULT_NS = 5000000 };

struct loss {
    int64_t lost_ns;
    double gain_ns;
    int64_t worst_ns; /* what `worst` lost */
    struct instance worst;
};

/* The processes that ran a site or a serial stretch. */
struct presence {
    unsigned processes;
    struct interval range; /* from the start of the first to the end of the last */
    double weighted_ns;    /* their lives, each times its weight */
};

/* Sums that the findings draw their evidence from. X(name) */
#define FOR_EACH_SITE_SUM(X)                                                                       \
    X(phases)             /* named after this site */                                              \
    X(heaviest_work_ns)   /* over those: the most work of any thread */                            \
    X(mean_work_ns)       /* and the mean */                                                       \
    X(grains)             /* phases, counted per thread, that its runtime cost paid for */         \
    X(grain_work_ns)      /* the work in them */                                                   \
    X(team_runs)          /* teams that ran here */                                                \
    X(team_threads)       /* their sizes */                                                        \
    X(nested_runs)        /* those inside another region */                                        \
    X(iterations)         /* of a loop, or its sections, once per team */                          \
    X(dynamic_runs)       /* runs of a loop with a dynamic or guided schedule */                   \
    X(guided_runs)        /* those with a guided one */                                            \
    X(held_ns)            /* how long mutexes were held from here */                               \
    X(asleep_ns)          /* of its blocked time, what is not barrier wait */                      \
    X(sleeps)             /* in that time; 0 if they were not counted */                           \
    X(system_ns)          /* of its kernel time, likewise */                                       \
    X(page_faults)        /* in its own code */                                                    \
    X(mpi_own_ns)         /* of the threads that call MPI here, less their wait for late ranks */  \
    X(mpi_preempted_ns)   /* of that */                                                            \
    X(mpi_unmatched_ns)   /* likewise */                                                           \
    X(work_samples)       /* that found a thread at work in its own code, going by the events */   \
    X(unseen_ns)          /* what such samples have moved out of its work */                       \
    X(sampled_runtime_ns) /* the part of its runtime time that only samples show */                \
    X(sampled_variance)   /* of that */                                                            \
    X(held_by_records_ns) /* its workers' wait while the primary records a fork or a join */       \
    X(floor_ns)           /* of the phases whose floor it sets: see replay/floors.h */             \
    X(floored_work_ns)    /* all the work in those */                                              \
    X(tasks_created)      /* by its code */                                                        \
    X(graph_work_ns)      /* of the phases that had its tasks on their critical path */            \
    X(graph_path_ns)      /* the length of those paths */                                          \
    X(graph_own_ns)       /* its tasks' part of them */                                            \
    X(dependent_tasks)    /* of its tasks, those with a depend clause */

struct site_ledger {
    struct site_profile profile; /* first, so that a report can hand these out */
    struct loss losses[CAUSE_COUNT];
    struct presence presence;
    uint64_t runs[KIND_COUNT];
    int64_t quickest_dispatch_ns; /* from the start of a loop to its first chunk; 0 if unknown */
    struct site_ledger *combined_with; /* of a loop: the region that its pragma also opens */
    double last_team_share; /* one over the size of its latest team; only while replaying */
    const struct site *outer_region; /* of a nested region: one that it ran in */
#define X(name) double name;
    FOR_EACH_SITE_SUM(X)
#undef X
};

/* All the serial stretches between the same two regions. */
struct stretch {
    uint32_t after; /* site indices, or NO_REGION */
    uint32_t before;
    uint64_t count;
    double duration_ns;
    double delay_ns[CLASS_COUNT]; /* parts of that: blocked, kernel and preempted */
    double explained_ns;          /* by the findings of other causes */
    struct loss loss;
    struct presence presence;
    uint32_t name;   /* a named region that fills most of the worst one, or 0 */
    uint32_t orphan; /* likewise, a worksharing construct or the barrier after it */
};

struct ledger {
    const struct trace *trace;
    int64_t time_ns[CLASS_COUNT];
    int64_t accounted_ns; /* what that must add up to: threads x time, process by process */
    int64_t critical_path_ns;
    bool critical_path_lost;

    struct site_ledger **sites;  /* by index; NULL until something happens there */
    struct site_ledger *outside; /* takes what happens outside any construct */
    struct id_table stretches;
};

void ledger_init(struct ledger *ledger, const struct trace *trace);
void ledger_clear(struct ledger *ledger);
/* Ends the ledger of one process, which lived so long within the range analysed. */
void ledger_close(struct ledger *process, struct interval life);
/* Adds a process to its rank, or a rank to its run. The part's gains count `weight` times. */
void ledger_add(struct ledger *sum, const struct ledger *part, double weight);
/* After the last rank: settles the gains, and completes the sites' profiles. */
void ledger_finish(struct ledger *sum);
/* Finds that time of a class with a cause was the tracer's. Returns how much there was to take. */
int64_t ledger_move_to_tracer(struct ledger *ledger, struct site_ledger *site, enum time_class from,
                              double wanted_ns);

struct site_ledger *ledger_create_site(struct ledger *ledger, uint32_t index);
struct stretch *ledger_stretch(struct ledger *ledger, uint32_t after, uint32_t before);
void stretch_add(struct stretch *sum, const struct stretch *part, double weight);
struct histogram *histogram_new(void);
struct construct_profile *construct_profile_new(void);
void site_ledger_free(void *site);
void site_ledger_grow_members(struct site_ledger *site, unsigned count);

ALWAYS_INLINE struct site_ledger *ledger_site(struct ledger *ledger, uint32_t index)
{
    return LIKELY(ledger->sites[index]) ? ledger->sites[index] : ledger_create_site(ledger, index);
}

/* There is a slot for each site, perhaps empty, and a last for the code outside all. */
static inline struct site_ledger *ledger_slot(const struct ledger *ledger, size_t slot)
{
    return slot < ledger->trace->sites->len ? ledger->sites[slot] : ledger->outside;
}

ALWAYS_INLINE struct member_profile *site_member(struct site_ledger *site, unsigned index)
{
    if (UNLIKELY(index >= site->profile.member_count))
        site_ledger_grow_members(site, index + 1);
    return &site->profile.members[index];
}

ALWAYS_INLINE void site_note_dispatch(struct site_ledger *site, int64_t ns)
{
    if (ns > 0 && (site->quickest_dispatch_ns == 0 || ns < site->quickest_dispatch_ns))
        site->quickest_dispatch_ns = ns;
}

/* How many spans of a kind ended here, over all threads. */
static inline uint64_t site_spans(const struct site_ledger *site, enum kind kind)
{
    const struct construct_profile *construct = site->profile.constructs[kind];

    return construct ? construct->durations_ns.count : 0;
}

ALWAYS_INLINE void histogram_add(struct histogram *histogram, uint64_t value)
{
    histogram->count++;
    histogram->least = MIN(histogram->least, value);
    histogram->most = MAX(histogram->most, value);
    histogram->sum += (double)value;
    histogram->buckets[HISTOGRAM_BUCKETS - 1 - __builtin_clzll(value | 1)]++;
}

void construct_keep_if_long(struct construct_profile *construct, struct instance instance);
void construct_keep_suspect(struct construct_profile *construct, struct suspect suspect);

/* `measure_ns` is from `span_measure_ns`. Returns the histogram that its duration belongs in. */
ALWAYS_INLINE struct histogram *site_add_span(struct site_ledger *site, enum kind kind,
                                              struct instance instance, double measure_ns)
{
    struct construct_profile *construct = site->profile.constructs[kind];

    if (UNLIKELY(!construct))
        construct = site->profile.constructs[kind] = construct_profile_new();
    if (UNLIKELY(instance_ns(instance) > instance_ns(construct->longest[LONGEST_KEPT - 1])))
        construct_keep_if_long(construct, instance);
    if (measure_ns < 0)
        return &construct->durations_ns;
    measures_add(&construct->measures, measure_ns);
    if (UNLIKELY(measure_ns > construct->suspects[SUSPECTS_KEPT - 1].measure_ns)) {
        /* A mutex is measured by its hold, which is the end of its span. */
        if (kind_has(kind, TRAIT_MUTEX))
            instance.start_ns = MAX(instance.start_ns, instance.end_ns - (int64_t)measure_ns);
        construct_keep_suspect(construct, (struct suspect){measure_ns, instance});
    }
    return &construct->durations_ns;
}

/* `share` is one over the number of threads that the lost time spreads over. */
ALWAYS_INLINE void loss_add(struct loss *loss, int64_t lost_ns, double share)
{
    loss->lost_ns += lost_ns;
    loss->gain_ns += (double)lost_ns * share;
}

/* Books time that is already in the ledger's `time_ns`. */
ALWAYS_INLINE void site_blame(struct site_ledger *site, enum time_class which, int64_t ns,
                              double share)
{
    site->profile.time_ns[which] += ns;
    if (CLASSES[which].cause != CAUSE_NONE)
        loss_add(&site->losses[CLASSES[which].cause], ns, share);
}

/* Whether this has become the worst instance. */
ALWAYS_INLINE bool loss_offer(struct loss *loss, int64_t lost_ns, struct instance instance)
{
    if (lost_ns <= loss->worst_ns)
        return false;
    loss->worst_ns = lost_ns;
    loss->worst = instance;
    return true;
}

/* Whether the part has brought the worst instance. */
static inline bool loss_merge(struct loss *sum, const struct loss *part, double weight)
{
    sum->lost_ns += part->lost_ns;
    sum->gain_ns += part->gain_ns * weight;
    return loss_offer(sum, part->worst_ns, part->worst);
}

/* Moves time between two classes, but no more than there is. Returns how much. */
static inline int64_t move_time(int64_t time_ns[CLASS_COUNT], enum time_class from,
                                enum time_class to, int64_t ns)
{
    ns = MIN(ns, time_ns[from]);
    time_ns[from] -= ns;
    time_ns[to] += ns;
    return ns;
}
