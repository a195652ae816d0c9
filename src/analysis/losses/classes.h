/* The one table of the classes that thread time falls into. Its keys are promised to users. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "analysis/losses/causes.h"
#include "format/capabilities.h"

/* Which of the POP model's efficiencies a class lowers. */
enum pop_group {
    POP_WORK,
    POP_SERIAL,
    POP_BALANCE,
    POP_SCHEDULING,
    POP_RANK_BALANCE,
    POP_COMMUNICATION,
    POP_GROUP_COUNT
};

/*
 * X(constant, key, label for people, its turn on a page, colour, colour for the colour-blind,
 *   the cause that its time counts towards, POP group, the capabilities needed to measure it)
 */
/* clang-format off */
#define FOR_EACH_CLASS(X)                                                                          \
    X(WORK, "work", "work", 10, 0xf2f3f5, 0xf2f3f5,                                                \
      CAUSE_NONE, POP_WORK, 0)                                                                     \
    X(SERIAL, "serial", "idle in serial code", 20, 0x9aa3b2, 0x8b93a1,                             \
      CAUSE_SERIAL, POP_SERIAL, 0)                                                                 \
    X(LIMITED, "limited", "limited parallelism", 40, 0x2850f5, 0x0050a0,                           \
      CAUSE_LIMITED, POP_BALANCE, CAPABILITY_BIT(FORKS))                                           \
    X(IMBALANCE, "imbalance", "imbalance", 30, 0xe53935, 0xd55e00,                                 \
      CAUSE_IMBALANCE, POP_BALANCE, 0)                                                             \
    X(LOCK, "lock", "lock wait", 60, 0xfddd2f, 0xf0e442,                                           \
      CAUSE_LOCK, POP_SCHEDULING, CAPABILITY_BIT(MUTEX_WAITS))                                     \
    X(STARVED, "starved", "starved of tasks", 50, 0x93405a, 0x882255,                              \
      CAUSE_STARVED, POP_SCHEDULING, CAPABILITY_BIT(TASKS))                                        \
    X(RUNTIME, "runtime", "runtime", 70, 0xb79cf5, 0x44aa99,                                       \
      CAUSE_TOO_FINE, POP_SCHEDULING, 0)                                                           \
    X(PREEMPTED, "preempted", "preempted", 80, 0xff9f43, 0xe69f00,                                 \
      CAUSE_PREEMPTED, POP_SCHEDULING, CAPABILITY_BIT(PREEMPTION))                                 \
    X(BLOCKED, "blocked", "blocked", 74, 0x2bb5a0, 0x56b4e9,                                       \
      CAUSE_BLOCKED, POP_SCHEDULING, CAPABILITY_BIT(PREEMPTION))                                   \
    X(KERNEL, "kernel", "kernel", 76, 0xa8763e, 0xcc79a7,                                          \
      CAUSE_KERNEL, POP_SCHEDULING, CAPABILITY_BIT(SYSTEM_TIME))                                   \
    X(TRACER, "tracer", "tracer", 90, 0x7d8594, 0x7d8594,                                          \
      CAUSE_NONE, POP_SCHEDULING, CAPABILITY_BIT(RECORD_COST))                                     \
    X(MPI, "mpi", "in MPI", 24, 0x4f7fa8, 0x6699cc,                                                \
      CAUSE_MPI, POP_COMMUNICATION, CAPABILITY_BIT(MPI_CALLS))                                     \
    X(MPI_WAIT, "mpi_wait", "waiting for a rank", 22, 0xd0458f, 0xaa3377,                          \
      CAUSE_RANK_IMBALANCE, POP_RANK_BALANCE, CAPABILITY_BIT(MPI_TRANSFERS))
/* clang-format on */

enum time_class {
#define X(constant, ...) CLASS_##constant,
    FOR_EACH_CLASS(X)
#undef X
        CLASS_COUNT
};

/* In the header so that a constant class is looked up at compile time. */
static const struct {
    enum cause cause;
    enum pop_group group;
    unsigned needs;
} CLASSES[CLASS_COUNT] = {
#define X(constant, key, label, turn, color, other_color, cause, group, needs)                     \
    {cause, group, needs},
    FOR_EACH_CLASS(X)
#undef X
};

static inline bool class_is_mpi(enum time_class which)
{
    return which == CLASS_MPI || which == CLASS_MPI_WAIT;
}

/* Whether it holds a thread up, and so the others at a barrier. */
static inline bool class_is_delay(enum time_class which)
{
    return CLASSES[which].group == POP_SCHEDULING || class_is_mpi(which);
}

/* The time in the program's own code, which would take as long on any number of threads. */
static inline int64_t program_time_ns(const int64_t time_ns[CLASS_COUNT])
{
    return time_ns[CLASS_WORK] + time_ns[CLASS_BLOCKED] + time_ns[CLASS_KERNEL];
}
