/*
 * Opened traces: runs of processes of lanes. Opening reads only an index; records stay on disk
 * until a cursor or `lane_totals` asks for them. Everything here is read-only once opened, so any
 * number of threads may read it. Times are nanoseconds from the start of the run.
 *
 * Texts are the traced program's own bytes. Pass them through trace/text.h before showing them.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "format/capabilities.h"
#include "format/chunks.h"
#include "format/kinds.h"
#include "trace/surroundings.h"

#define TRACE_ERROR (g_quark_from_static_string("omptlog-trace"))

/*
 * A place in the code, or a named region. Shared by all processes and runs of a trace: code is
 * one site per source line, function and call path, a named region one per name, device and
 * enclosing path.
 */
struct site {
    uint32_t index;            /* in `trace->sites`; what `span->site` holds */
    const struct site *parent; /* the caller (with --stacks) or the enclosing named region */
    const char *name;          /* NULL for code */
    const char *device;        /* this and each text below is NULL when unknown */
    const char *file;          /* the full path */
    unsigned line;
    const char *function;
    uint64_t function_offset; /* meant for when there is no line */
    enum lack lack;           /* likewise */
    const char *module;
    uint64_t address; /* in the module */
    const char *call; /* the MPI function that it calls, or NULL; always printable */
    bool is_teams;    /* its region is a league, whose members are teams */
    bool shares_line; /* with another function: another instance of a template, or after an edit */
};

/* Consecutive records of one lane: the unit of reading, some tens of thousands at most. */
struct block_entry {
    int64_t start_ns;
    int64_t end_ns;
    uint32_t records;
    /* The rest is for src/trace/ alone. */
    uint32_t flags;
    uint64_t sequence;
    const struct source *source;
    uint64_t offset;
    uint32_t size;
    uint32_t first; /* of a slice: how many of its block's records come before it */
    bool is_slice;
    bool follows; /* nothing of the lane is missing just before it */
};

struct lane {
    struct process *process;
    unsigned number; /* its place in `process->lanes`: by start, and in a team by index */
    enum thread_role role;
    int tid;
    const char *name; /* the program's choice, else "thread N" */
    int64_t
        start_ns; /* the thread's life, whatever the window; the first begins with the process */
    int64_t end_ns;
    GArray *blocks; /* struct block_entry, in time order; some may lie outside the window */
    /* The rest is for src/trace/ alone. */
    uint32_t stored_number;
    uint64_t order;
    GArray *folded;
    GArray *late_releases;
};

struct interval {
    int64_t start_ns;
    int64_t end_ns;
};

static inline int64_t interval_ns(struct interval interval)
{
    return interval.end_ns - interval.start_ns;
}

static inline int64_t interval_overlap_ns(struct interval a, struct interval b)
{
    return MAX(MIN(a.end_ns, b.end_ns) - MAX(a.start_ns, b.start_ns), 0);
}

/* For sorting; of two with one start, the shorter comes first. */
int intervals_by_start(const void *a, const void *b);
/* Sorts them, and makes one of those that meet. */
void intervals_unite(GArray *intervals);

struct parameter {
    const char *name;
    double value;
};

struct process_exit {
    enum exit_way { EXIT_UNKNOWN, EXIT_WITH_STATUS, EXIT_WITH_SIGNAL } way;
    int number;
};

struct process {
    struct run *run;
    const char *path;    /* of its trace file */
    const char *name;    /* the experiment's label */
    const char *program; /* the executable's name, without its directory */
    const char *command;
    const char *launch_command; /* as given to `omptlog run`; NULL without that */
    const char *started_by;     /* the id of that `omptlog run`; empty without one */
    const char *host;
    const char *runtime; /* the OpenMP library as it was loaded; NULL if none was */
    int pid;
    int rank;      /* -1 outside MPI */
    unsigned cpus; /* 0 when unknown */
    unsigned record_cost_ps;
    uint64_t max_records;
    uint64_t max_size;
    unsigned capabilities; /* ask `process_can_see`; the next two only say where it came from */
    bool swapped;          /* libomp ran in place of libgomp */
    bool classic;          /* converted from an Omni log: see trace/classic/classic.h */
    bool stacks;           /* code sites have their callers as parents */
    bool began_late;       /* at its first OpenMP call, so what came before is unseen */
    bool keep_last;
    bool running;
    bool out_of_sight; /* `running` is presumed: it was on another host, and may have died there */
    bool abrupt;       /* it died, or exited inside a region */
    bool end_is_unknown; /* nobody saw it die, so it seems to end with its last event */
    bool damaged;        /* part of the file is unreadable or missing */
    unsigned truncation; /* 0, or the STATUS_TRUNCATED flags that say why */
    bool is_thinned;     /* by `--keep spread` */
    bool totals_lost;    /* the totals too cover only part of the run */
    struct process_exit exit;
    struct process_exit launch_exit;
    int64_t start_ns;
    int64_t end_ns;
    struct interval window; /* the part that has a timeline, both ends included */
    GArray *pauses;         /* struct interval, in order: where the program paused recording */
    GArray *dropped;        /* likewise, within the window: see trace/dropped.h */
    GArray *parameters;     /* struct parameter */
    struct surroundings surroundings;
    struct communication *communication; /* see trace/communication.h; NULL without transfers */
    GPtrArray *lanes;
    struct process_store *store; /* for src/trace/ alone */
};

/* The processes of one launch: its ranks and their children. */
struct run {
    struct trace *trace;
    const char *id;
    const char *name;
    int64_t epoch_ns; /* the wall clock at its start */
    int64_t duration_ns;
    unsigned unaligned;   /* MPI processes that no meeting ties to the first: see trace/clocks.h */
    GPtrArray *processes; /* by rank, then by start; never empty */
};

struct trace {
    GPtrArray *runs;           /* oldest first; never empty */
    GPtrArray *sites;          /* the first is the unknown site */
    struct trace_store *store; /* for src/trace/ alone */
};

/*
 * Opens .tlog files (each with the other files of its run), classic logs and directories. With
 * no paths, opens the newest run in the current directory. Fails only if nothing can be read.
 */
struct trace *trace_open(const char *const *paths, size_t count, GError **error);
/* Opens the contents of one .tlog or classic file, under the given name. */
struct trace *trace_open_bytes(const char *name, GBytes *contents, GError **error);
/* Frees `trace`, and opens its processes again as one run, placed by the wall clock. */
struct trace *trace_join_runs(struct trace *trace, GError **error);
void trace_free(struct trace *trace);

/*
 * What opening and reading have found wrong since the last call: damage, missing ranks, changed
 * binaries. Whole sentences, safe for a terminal. Free with g_strfreev.
 */
char **trace_take_warnings(struct trace *trace);

static inline struct run *trace_run(const struct trace *trace, size_t index)
{
    return g_ptr_array_index(trace->runs, index);
}

static inline struct run *trace_newest_run(const struct trace *trace)
{
    return trace_run(trace, trace->runs->len - 1);
}

static inline const struct site *trace_site(const struct trace *trace, uint32_t index)
{
    return g_ptr_array_index(trace->sites, index);
}

static inline struct process *run_process(const struct run *run, size_t index)
{
    return g_ptr_array_index(run->processes, index);
}

static inline struct lane *process_lane(const struct process *process, size_t index)
{
    return g_ptr_array_index(process->lanes, index);
}

static inline bool process_can_see(const struct process *process, enum capability capability)
{
    return process->capabilities >> capability & 1;
}

/* NULL if every process has its whole timeline. */
static inline const struct process *run_first_truncated(const struct run *run)
{
    for (size_t i = 0; i < run->processes->len; i++)
        if (run_process(run, i)->truncation)
            return run_process(run, i);
    return NULL;
}

static inline int64_t process_paused_ns(const struct process *process)
{
    int64_t sum_ns = 0;

    for (size_t i = 0; i < process->pauses->len; i++)
        sum_ns += interval_ns(g_array_index(process->pauses, struct interval, i));
    return sum_ns;
}

static inline bool lane_is_openmp(const struct lane *lane)
{
    return lane->role == ROLE_INITIAL || lane->role == ROLE_WORKER;
}

/* What the thread is doing outside all spans. */
static inline enum activity lane_own_activity(const struct lane *lane)
{
    return lane->role == ROLE_INITIAL ? ACTIVITY_WORK : ACTIVITY_IDLE;
}
