/* The one table of event kinds. The numbers are part of the file format. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum kind_trait {
    TRAIT_SITE = 1 << 0,     /* stores its site */
    TRAIT_INHERITS = 1 << 1, /* has the site of the span around it */
    TRAIT_STEP = 1 << 2,     /* ends the previous span of its kind by beginning */
    TRAIT_FLOATS = 1 << 3,   /* may outlive the span around it, or end before one inside it */
    TRAIT_MUTEX = 1 << 4,    /* a wait, then a hold */
    TRAIT_LISTED = 1 << 5,   /* a KIND that users see counted; the rest are bookkeeping */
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
    SERIES_COUNT,
};

#define TRAITS_CONSTRUCT (TRAIT_SITE | TRAIT_LISTED)
#define TRAITS_SHARE (TRAIT_INHERITS | TRAIT_STEP | TRAIT_LISTED)

/* X(constant, number, name, traits, arguments, series); `struct span` names the arguments. */
#define FOR_EACH_KIND(X)                                                                           \
    X(PARALLEL, 1, "parallel", TRAITS_CONSTRUCT, 3, SERIES_REGION)                                 \
    X(BARRIER, 2, "barrier", TRAITS_CONSTRUCT, 1, SERIES_NONE)                                     \
    X(CRITICAL, 3, "critical", TRAITS_CONSTRUCT | TRAIT_MUTEX, 1, SERIES_MUTEX)                    \
    X(LOOP, 4, "loop", TRAITS_CONSTRUCT, 2, SERIES_NONE)                                           \
    X(CHUNK, 5, "chunk", TRAITS_SHARE, 2, SERIES_CHUNK)                                            \
    X(SECTION, 6, "section", TRAITS_SHARE, 1, SERIES_NONE)                                         \
    X(SINGLE, 7, "single", TRAITS_CONSTRUCT, 0, SERIES_NONE)                                       \
    X(LOCK, 8, "lock", TRAITS_CONSTRUCT | TRAIT_MUTEX | TRAIT_FLOATS, 1, SERIES_MUTEX)             \
    X(TASK, 9, "task", TRAITS_CONSTRUCT, 1, SERIES_TASK)                                           \
    X(TASKWAIT, 10, "taskwait", TRAITS_CONSTRUCT, 0, SERIES_NONE)                                  \
    X(TASKGROUP, 11, "taskgroup", TRAITS_CONSTRUCT, 0, SERIES_NONE)                                \
    X(ORDERED, 12, "ordered", TRAITS_CONSTRUCT | TRAIT_MUTEX, 1, SERIES_MUTEX)                     \
    X(MASKED, 13, "masked", TRAITS_CONSTRUCT, 0, SERIES_NONE)                                      \
    X(USER, 14, "user", TRAITS_CONSTRUCT | TRAIT_FLOATS, 2, SERIES_DATA)                           \
    X(MARK, 15, "mark", TRAITS_CONSTRUCT, 0, SERIES_NONE)                                          \
    X(FORK, 16, "fork", TRAIT_SITE, 1, SERIES_REGION)                                              \
    X(SECTIONS, 17, "sections", TRAIT_SITE, 1, SERIES_NONE)                                        \
    X(TASKGROUP_WAIT, 18, "taskgroup_wait", TRAIT_INHERITS, 0, SERIES_NONE)                        \
    X(TASK_CREATE, 19, "task_create", TRAIT_SITE, 2, SERIES_TASK)                                  \
    X(DEPENDENCE, 20, "dependence", 0, 2, SERIES_ADDRESS)                                          \
    X(TASK_DONE, 21, "task_done", 0, 1, SERIES_TASK)                                               \
    X(FLUSH, 22, "flush", 0, 0, SERIES_NONE)                                                       \
    X(CPU, 23, "cpu", 0, 1, SERIES_NONE)                                                           \
    X(SAMPLE, 24, "sample", 0, 2, SERIES_NONE)                                                     \
    X(USAGE, 25, "usage", 0, 3, SERIES_NONE)

enum kind {
    KIND_NONE,
#define X(constant, number, name, traits, arguments, series) KIND_##constant = (number),
    FOR_EACH_KIND(X)
#undef X
        KIND_COUNT
};

struct kind_info {
    const char *name;
    uint8_t traits;
    uint8_t arguments;
    uint8_t series;
};

/* In the header so that a constant kind is looked up at compile time. */
static const struct kind_info KINDS[KIND_COUNT] = {
#define X(constant, number, name, traits, arguments, series)                                       \
    [number] = {name, traits, arguments, series},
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
