/* The one table of what a finding can blame. Its keys are promised to users. */
#pragma once

/*
 * X(constant, key, label for people)
 *
 * `find_KEY` looks for each in this order, and may take over losses of those after it.
 */
#define FOR_EACH_CAUSE(X)                                                                          \
    X(RANK_IMBALANCE, rank_imbalance, "rank imbalance")                                            \
    X(MPI, mpi, "communication")                                                                   \
    X(QUOTA, quota, "CPU quota")                                                                   \
    X(BINDING, binding, "binding")                                                                 \
    X(OVERSUBSCRIBED, oversubscribed, "oversubscribed")                                            \
    X(WAIT_POLICY, wait_policy, "wait policy")                                                     \
    X(PREEMPTED, preempted, "preemption")                                                          \
    X(CONTENTION, contention, "contention")                                                        \
    X(BLOCKED, blocked, "blocked")                                                                 \
    X(TOO_FINE, too_fine, "too fine")                                                              \
    X(KERNEL, kernel, "kernel time")                                                               \
    X(LOCK, lock, "lock wait")                                                                     \
    X(LIMITED, limited, "limited parallelism")                                                     \
    X(IMBALANCE, imbalance, "imbalance")                                                           \
    X(STARVED, starved, "starved of tasks")                                                        \
    X(SERIAL, serial, "serial code")

/* These take runs on two numbers of threads to see, and are found in analysis/scale/. */
#define FOR_EACH_SERIES_CAUSE(X)                                                                   \
    X(INFLATION, inflation, "inflation")                                                           \
    X(REPLICATED, replicated, "replicated work")

enum cause {
#define X(constant, ...) CAUSE_##constant,
    FOR_EACH_CAUSE(X) FOR_EACH_SERIES_CAUSE(X)
#undef X
        CAUSE_COUNT,
    CAUSE_NONE, /* for a class that no finding is about */
};
