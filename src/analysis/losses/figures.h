/*
 * Where a run's time went, and what to change. docs/report.md defines every class and finding.
 * A report points into its trace, and is read-only once made.
 */
#pragma once

#include "analysis/losses/finding.h"
#include "analysis/losses/note.h"
#include "analysis/ranks/region_totals.h"

enum { NOT_MEASURED = -1 };

/* The POP model: overall is the product of the others. NaN in an empty report, or unmeasured. */
struct efficiency {
    double overall;
    double rank_balance;
    double communication;
    double serial;
    double load_balance;
    double scheduling;
};

/* A construct over the whole run, with all that is inside it. */
struct top_site {
    const struct site *site;
    enum kind kind;
    uint64_t entries;
    int64_t total_ns;
};

struct report {
    const struct run *run;
    int64_t wall_ns;
    struct interval range; /* from the first to the last moment analysed */
    int64_t covered_ns;    /* the range, less pauses and what cannot be estimated */
    int64_t timeline_ns;   /* the part of that with a timeline, in the process that has least */
    bool ranged;           /* the options asked for less than the whole run */
    unsigned threads;
    unsigned cpus; /* 0 when unknown */
    /* These sum to threads x covered_ns. A class that was not measured holds 0. */
    int64_t time_ns[CLASS_COUNT];
    bool measured[CLASS_COUNT];
    int64_t absent_ns;        /* of the serial time: before a process started, or after it ended */
    int64_t critical_path_ns; /* or NOT_MEASURED */
    double serial_code_ns;    /* the program's own time outside all regions */
    uint64_t tasks;
    struct host host; /* all 0 in an empty report */
    /* Of the kernel and blocked time, what no finding is about, though it may be large. */
    double first_touch_ns;
    double awaiting_threads_ns; /* that are outside OpenMP */
    double mpi_start_up_ns;     /* wall time, with the shut-down */
    double mpi_unmatched_ns;
    struct run_calls *calls; /* see analysis/ranks/; this and the next are NULL without transfers */
    struct rank_delays *delays;
    struct region_totals region_totals;

    GArray *findings;     /* struct finding, largest gain first; only the significant ones */
    GPtrArray *sites;     /* struct site_profile, most thread time first */
    GArray *per_thread;   /* struct thread_profile, by process and in the order of starting */
    GArray *per_rank;     /* struct rank_profile */
    GArray *notes;        /* struct note */
    GArray *top_sites;    /* struct top_site, most time first: of a truncated run, if asked for */
    GHashTable *listings; /* of source files by path, only while findings are made */
    struct hot *hot;      /* see analysis/hot/hot.h */
};

static inline const struct finding *report_finding(const struct report *report, size_t index)
{
    return &g_array_index(report->findings, struct finding, index);
}

static inline const struct site_profile *report_site(const struct report *report, size_t index)
{
    return g_ptr_array_index(report->sites, index);
}

static inline const struct thread_profile *report_thread(const struct report *report, size_t index)
{
    return &g_array_index(report->per_thread, struct thread_profile, index);
}

static inline const struct note *report_note(const struct report *report, size_t index)
{
    return &g_array_index(report->notes, struct note, index);
}

/* No OpenMP thread was recorded, or no time. */
static inline bool report_is_empty(const struct report *report)
{
    return report->threads == 0 || report->covered_ns == 0;
}

/* A class's part of all thread time, from 0 to 1. */
static inline double report_share(const struct report *report, enum time_class which)
{
    double all_ns = (double)report->threads * (double)report->covered_ns;

    return all_ns > 0 ? (double)report->time_ns[which] / all_ns : 0;
}

/* The classes of MPI are left off the pages of a run that shows no call. */
static inline bool report_shows_class(const struct report *report, enum time_class which)
{
    return !class_is_mpi(which) || report->time_ns[CLASS_MPI] + report->time_ns[CLASS_MPI_WAIT] > 0;
}

/* What the time analysed would have been without the tracer. Gains are parts of this. */
static inline int64_t report_untraced_ns(const struct report *report)
{
    return MAX(report->covered_ns - report->time_ns[CLASS_TRACER] / MAX(report->threads, 1), 1);
}

/* A loss matters from 2% of the time analysed, and 10 ms. */
static inline bool is_significant(const struct report *report, double wall_ns)
{
    return wall_ns >= 10e6 && wall_ns * 50 >= (double)report->covered_ns;
}

/* What there is to say of a report without findings. */
enum small_losses { LOSSES_SLIGHT, LOSSES_SCATTERED, LOSSES_TOO_BRIEF };
enum small_losses report_small_losses(const struct report *report);

struct efficiency report_efficiency(const struct report *report);

/* NULL if none was preempted. */
const struct thread_profile *most_preempted_thread(const struct report *report);
