/* What every export says of a span besides its time and place. The names are promised to users. */
#pragma once

#include "format/span.h"
#include "trace/trace.h"

/* X(constant, name, meaning) */
#define FOR_EACH_DETAIL(X)                                                                         \
    X(REGION, "region", "Which execution of a parallel region, unique in the process")             \
    X(TEAM_INDEX, "team_index", "The thread's number in its team")                                 \
    X(TEAM_SIZE, "team_size", "Threads in the team")                                               \
    X(FIRST_ITERATION, "first_iteration", "Where the chunk begins")                                \
    X(ITERATIONS, "iterations", "Iterations in the loop or chunk")                                 \
    X(TASK, "task", "Which task, unique in the process")                                           \
    X(MUTEX, "mutex", "Which lock, critical section or ordered loop")                              \
    X(DATA, "data", "The data id given to omptlog_enter")

enum detail {
#define X(constant, name, meaning) DETAIL_##constant,
    FOR_EACH_DETAIL(X)
#undef X
        DETAIL_COUNT,
    DETAIL_NONE, /* for an argument that has no column */
};

struct detail_info {
    const char *name;
    const char *meaning;
};

extern const struct detail_info DETAILS[DETAIL_COUNT];

struct details {
    bool known[DETAIL_COUNT];
    int64_t value[DETAIL_COUNT];
};

struct details span_details(const struct span *span, const struct process *process);

/* Its argument that is a word, such as a loop's schedule; NULL if unknown, or if it has none. */
const char *span_type(const struct span *span);
/* Whether it is a mutex whose wait can be told from its hold. */
bool span_has_wait(const struct span *span, const struct process *process);
bool span_is_implicit_barrier(const struct span *span);

/* "unfinished", "clipped" or NULL, by the flags of a span that has ended. */
const char *span_cut(const struct span *span);

/* A named region's or mark's name, or the MPI function; NULL for other sites. */
static inline const char *site_name_column(const struct site *site)
{
    return site->name ? site->name : site->call;
}

/* False for the recorder's measurements, which are not things that a thread did. */
bool kind_is_exported(enum kind kind);

/* These results are valid UTF-8, for g_free. NULL stays NULL. */
char *export_text(const char *text);
/* "rank 3: app (pid 4711)" */
char *export_process_name(const struct process *process);
