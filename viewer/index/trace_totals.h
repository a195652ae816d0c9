/* What a trace holds overall, gathered from its finished index: for rows, colours and legends. */
#pragma once

#include "index/site_hues.h"

struct lane_sums {
    double work_ns;
    double running_ns;
    double preempted_ns;
    unsigned named_depth; /* how deep its named regions nest */
    bool has_bar;         /* it took part in OpenMP constructs */
    bool has_mutex;
};

struct site_sums {
    uint32_t site;
    double inclusive_ns; /* for regions, tasks and named regions */
    enum kind heads;     /* KIND_PARALLEL, KIND_TASK or KIND_USER if it is one of those */
    GArray *lanes;       /* unsigned: the ids of the lanes that ran it, if it is */
};

struct trace_totals {
    struct lane_sums *lanes;
    struct site_sums *sites;
    size_t site_count;
    struct site_hues *hues;
    GPtrArray *devices; /* their names, sorted */
    GArray *cpus;       /* int, ascending */
    struct data_ids data[HUES];
    uint32_t states; /* a bit for each that occurs */
    uint64_t kinds;
    double longest_hold_ns;
    bool preempted_work; /* these two only where there is something to hatch */
    bool preempted_wait;
    bool has_sleep;
    bool has_kernel_time;
    GHashTable *measures; /* struct measures, by siblings */
};

struct trace_totals *trace_totals_new(const struct index *index);
void trace_totals_free(struct trace_totals *totals);

/* Of the time that the thread wanted a CPU, the part that it had one; negative if unknown. */
static inline double lane_cpu_share(const struct trace_totals *totals,
                                    const struct lane_index *lane)
{
    const struct lane_sums *sums = &totals->lanes[lane->id];

    return sums->running_ns > 0 && process_can_see(lane->lane->process, CAPABILITY_PREEMPTION)
               ? sums->running_ns / (sums->running_ns + sums->preempted_ns)
               : -1;
}

/* Of the innermost named region from `site` outward that has a device; NO_HUE if none has. */
unsigned trace_totals_device_hue(const struct trace_totals *totals, const struct site *site);

/* Spans that are compared with each other. Runs share their sites, but not their sizes. */
struct siblings {
    unsigned run;
    enum kind kind;
    uint32_t site;
};

/* The mean measure (see `span_measure_ns`) of the other instances; 0 if this one is no outlier. */
double trace_totals_outlier(const struct trace_totals *totals, struct siblings siblings,
                            double measure_ns);

/* Its thread time in one run: in its region or named region, else in whatever else is measured. */
double trace_totals_family_ns(const struct trace_totals *totals, unsigned run,
                              const struct site_family *family);
