/* The one table of event kinds. The numbers are part of the file format. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "format/arguments.h"

enum { SPAN_ARGUMENTS = 3, KIND_BITS = 6 };

enum kind_trait {
    TRAIT_SITE = 1 << 0,     /* stores its site */
    TRAIT_INHERITS = 1 << 1, /* has the site of the span around it */
    TRAIT_STEP = 1 << 2,     /* ends the previous span of its kind by beginning */
    TRAIT_FLOATS = 1 << 3,   /* may outlive the span around it, or end before one inside it */
    TRAIT_MUTEX = 1 << 4,    /* a wait, then a hold */
    TRAIT_LISTED = 1 << 5,   /* a KIND that users see counted; the rest are bookkeeping */
    TRAIT_KERNEL = 1 << 6,   /* the kernel's word on a thread, which leaves it doing what it did */
};

/* What a thread is doing. Only ACTIVITY_WORK is work, in the report and in the viewer. */
enum activity {
    ACTIVITY_IDLE,
    ACTIVITY_WORK,
    ACTIVITY_RUNTIME,
    ACTIVITY_FLUSH,
    ACTIVITY_MUTEX, /* waits for one */
    ACTIVITY_BARRIER,
    ACTIVITY_TASKWAIT,
    ACTIVITY_MPI,
    ACTIVITY_MPI_WAIT, /* for a late rank: only the replay, which matches calls, tells this */
    ACTIVITY_SAME,     /* in the table only: whatever it is doing around the span */
};

/* A first argument is stored as its difference from the last one in the same series. */
enum series {
    SERIES_NONE,
    SERIES_REGION,
    SERIES_MUTEX,
    SERIES_CHUNK,
    SERIES_TASK,
    SERIES_DATA,
    SERIES_ADDRESS,
    SERIES_TRANSFER,
    SERIES_COUNT,
};

#define TRAITS_CONSTRUCT (TRAIT_SITE | TRAIT_LISTED)
#define TRAITS_SHARE (TRAIT_INHERITS | TRAIT_STEP | TRAIT_LISTED)
#define TRAITS_MUTEX (TRAITS_CONSTRUCT | TRAIT_MUTEX)

/*
 * X(constant, number, name, traits, label for people, what a thread inside it is doing,
 *   the viewer's bar inside it, the viewer's line where it begins, series, three arguments)
 */
/* clang-format off */
#define FOR_EACH_KIND(X)                                                                           \
    X(PARALLEL, 1, "parallel", TRAITS_CONSTRUCT, "parallel", ACTIVITY_WORK,                        \
      STATE_PARALLEL, LINE_NONE, SERIES_REGION, ARG_REGION, ARG_TEAM_INDEX, ARG_TEAM_SIZE)         \
    X(BARRIER, 2, "barrier", TRAITS_CONSTRUCT, "barrier", ACTIVITY_BARRIER,                        \
      STATE_BARRIER, LINE_NONE, SERIES_NONE, ARG_BARRIER_TYPE, ARG_NONE, ARG_NONE)                 \
    X(CRITICAL, 3, "critical", TRAITS_MUTEX, "critical", ACTIVITY_WORK,                            \
      STATE_CRITICAL, LINE_NONE, SERIES_MUTEX, ARG_MUTEX, ARG_NONE, ARG_NONE)                      \
    X(LOOP, 4, "loop", TRAITS_CONSTRUCT, "loop", ACTIVITY_WORK,                                    \
      STATE_SAME, LINE_LOOP, SERIES_NONE, ARG_LOOP_SIZE, ARG_SCHEDULE, ARG_NONE)                   \
    X(CHUNK, 5, "chunk", TRAITS_SHARE, "chunk", ACTIVITY_WORK,                                     \
      STATE_SAME, LINE_CHUNK, SERIES_CHUNK, ARG_CHUNK_FIRST, ARG_CHUNK_SIZE, ARG_NONE)             \
    X(SECTION, 6, "section", TRAITS_SHARE, "section", ACTIVITY_WORK,                               \
      STATE_SAME, LINE_SECTION, SERIES_NONE, ARG_SECTION, ARG_NONE, ARG_NONE)                      \
    X(SINGLE, 7, "single", TRAITS_CONSTRUCT, "single", ACTIVITY_WORK,                              \
      STATE_SINGLE, LINE_SINGLE, SERIES_NONE, ARG_NONE, ARG_NONE, ARG_NONE)                        \
    X(LOCK, 8, "lock", TRAITS_MUTEX | TRAIT_FLOATS, "lock", ACTIVITY_SAME,                         \
      STATE_LOCK, LINE_NONE, SERIES_MUTEX, ARG_MUTEX, ARG_NONE, ARG_NONE)                          \
    X(TASK, 9, "task", TRAITS_CONSTRUCT, "task", ACTIVITY_WORK,                                    \
      STATE_TASK, LINE_NONE, SERIES_TASK, ARG_TASK, ARG_NONE, ARG_NONE)                            \
    X(TASKWAIT, 10, "taskwait", TRAITS_CONSTRUCT, "taskwait", ACTIVITY_TASKWAIT,                   \
      STATE_TASKWAIT, LINE_NONE, SERIES_NONE, ARG_NONE, ARG_NONE, ARG_NONE)                        \
    X(TASKGROUP, 11, "taskgroup", TRAITS_CONSTRUCT, "taskgroup", ACTIVITY_WORK,                    \
      STATE_SAME, LINE_NONE, SERIES_NONE, ARG_NONE, ARG_NONE, ARG_NONE)                            \
    X(ORDERED, 12, "ordered", TRAITS_MUTEX, "ordered", ACTIVITY_WORK,                              \
      STATE_ORDERED, LINE_NONE, SERIES_MUTEX, ARG_MUTEX, ARG_NONE, ARG_NONE)                       \
    X(MASKED, 13, "masked", TRAITS_CONSTRUCT, "masked", ACTIVITY_WORK,                             \
      STATE_MASKED, LINE_NONE, SERIES_NONE, ARG_NONE, ARG_NONE, ARG_NONE)                          \
    X(USER, 14, "user", TRAITS_CONSTRUCT | TRAIT_FLOATS, "region", ACTIVITY_SAME,                  \
      STATE_SAME, LINE_NONE, SERIES_DATA, ARG_DATA, ARG_HAS_DATA, ARG_NONE)                        \
    X(MARK, 15, "mark", TRAITS_CONSTRUCT, "mark", ACTIVITY_SAME,                                   \
      STATE_SAME, LINE_MARK, SERIES_NONE, ARG_NONE, ARG_NONE, ARG_NONE)                            \
    X(FORK, 16, "fork", TRAIT_SITE, "fork", ACTIVITY_RUNTIME,                                      \
      STATE_FORK, LINE_NONE, SERIES_REGION, ARG_REGION, ARG_NONE, ARG_NONE)                        \
    X(SECTIONS, 17, "sections", TRAIT_SITE, "sections", ACTIVITY_WORK,                             \
      STATE_SAME, LINE_NONE, SERIES_NONE, ARG_SECTIONS, ARG_NONE, ARG_NONE)                        \
    X(TASKGROUP_WAIT, 18, "taskgroup_wait", TRAIT_INHERITS, "end of taskgroup", ACTIVITY_TASKWAIT, \
      STATE_TASKWAIT, LINE_NONE, SERIES_NONE, ARG_NONE, ARG_NONE, ARG_NONE)                        \
    X(TASK_CREATE, 19, "task_create", TRAIT_SITE, "task created", ACTIVITY_SAME,                   \
      STATE_TASK, LINE_NONE, SERIES_TASK, ARG_TASK, ARG_TASK_FLAGS, ARG_NONE)                      \
    X(DEPENDENCE, 20, "dependence", 0, "dependence", ACTIVITY_SAME,                                \
      STATE_SAME, LINE_NONE, SERIES_ADDRESS, ARG_ADDRESS, ARG_DEPENDENCE_TYPE, ARG_NONE)           \
    X(TASK_DONE, 21, "task_done", 0, "task done", ACTIVITY_SAME,                                   \
      STATE_SAME, LINE_NONE, SERIES_TASK, ARG_TASK, ARG_NONE, ARG_NONE)                            \
    X(FLUSH, 22, "flush", 0, "tracer writing a block", ACTIVITY_FLUSH,                             \
      STATE_FLUSH, LINE_NONE, SERIES_NONE, ARG_NONE, ARG_NONE, ARG_NONE)                           \
    X(CPU, 23, "cpu", TRAIT_KERNEL, "CPU", ACTIVITY_SAME,                                          \
      STATE_SAME, LINE_NONE, SERIES_NONE, ARG_CPU, ARG_NONE, ARG_NONE)                             \
    X(SCHED_STATS, 24, "sample", TRAIT_KERNEL, "CPU time", ACTIVITY_SAME,                          \
      STATE_SAME, LINE_NONE, SERIES_NONE, ARG_PREEMPTED, ARG_RUNNING, ARG_NONE)                    \
    X(USAGE, 25, "usage", TRAIT_KERNEL, "usage", ACTIVITY_SAME,                                    \
      STATE_SAME, LINE_NONE, SERIES_NONE, ARG_SYSTEM, ARG_PAGE_FAULTS, ARG_PREEMPTIONS)            \
    X(SLEEPS, 26, "sleeps", TRAIT_KERNEL, "sleeps", ACTIVITY_SAME,                                 \
      STATE_SAME, LINE_NONE, SERIES_NONE, ARG_SLEEPS, ARG_NONE, ARG_NONE)                          \
    X(MPI, 27, "mpi", TRAITS_CONSTRUCT, "MPI call", ACTIVITY_MPI,                                  \
      STATE_MPI, LINE_NONE, SERIES_NONE, ARG_COMMUNICATOR, ARG_PEER, ARG_COLLECTIVE)               \
    X(ENVELOPE, 28, "envelope", 0, "envelope", ACTIVITY_SAME,                                      \
      STATE_SAME, LINE_NONE, SERIES_NONE, ARG_COMMUNICATOR, ARG_PEER, ARG_TAG)                     \
    X(TRANSFER, 29, "transfer", 0, "transfer", ACTIVITY_SAME,                                      \
      STATE_SAME, LINE_NONE, SERIES_TRANSFER, ARG_TRANSFER_NUMBER, ARG_TRANSFER_FLAGS, ARG_BYTES)
/* clang-format on */

enum kind {
    KIND_NONE,
#define X(constant, number, ...) KIND_##constant = (number),
    FOR_EACH_KIND(X)
#undef X
        KIND_COUNT
};

/*
 * Every reader knows the kinds up to this one. It passes over later ones, whose records therefore
 * say how many numbers they hold, and which cannot continue a series that it keeps.
 */
enum { LAST_ORIGINAL_KIND = 25, LAST_ORIGINAL_SERIES = SERIES_ADDRESS };

#define X(constant, number, name, traits, label, activity, bar, line, series, ...)                 \
    _Static_assert((number) <= LAST_ORIGINAL_KIND || (series) == SERIES_NONE ||                    \
                       (int)(series) > LAST_ORIGINAL_SERIES,                                       \
                   name " needs a series of its own");
FOR_EACH_KIND(X)
#undef X
_Static_assert(KIND_COUNT <= 1 << KIND_BITS, "an operation has no room for another kind");

struct kind_info {
    const char *name;
    uint8_t traits;
    uint8_t activity;
    uint8_t series;
    uint8_t arguments;
    uint8_t argument[SPAN_ARGUMENTS];
};

/* In the header so that a constant kind is looked up at compile time. */
static const struct kind_info KINDS[KIND_COUNT] = {
#define X(constant, number, name, traits, label, activity, bar, line, series, a, b, c)             \
    [number] = {name, traits, activity, series, !!(a) + !!(b) + !!(c), {a, b, c}},
    FOR_EACH_KIND(X)
#undef X
};

static inline bool kind_is_known(uint64_t number)
{
    return number > KIND_NONE && number < KIND_COUNT;
}

static inline bool kind_has(enum kind kind, unsigned traits)
{
    return (KINDS[kind].traits & traits) != 0;
}

static inline const char *kind_name(enum kind kind)
{
    return KINDS[kind].name;
}

/* For a mutex, once it is held. */
static inline enum activity activity_inside(enum kind kind, enum activity around)
{
    return KINDS[kind].activity == ACTIVITY_SAME ? around : KINDS[kind].activity;
}
