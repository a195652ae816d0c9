/* What the sources of a trace could see. Analyses ask this, not where the trace came from. */
#pragma once

/* X(constant, word): the words of ATTRIBUTE_CAPABILITIES, and so part of the file format. */
#define FOR_EACH_CAPABILITY(X)                                                                     \
    /* Every worksharing loop is recorded, so work outside them is in no loop. */                  \
    X(STATIC_LOOPS, "static-loops")                                                                \
    X(MPI_CALLS, "mpi-calls")                                                                      \
    /* And their transfers, by which calls are matched with those of other ranks. */               \
    X(MPI_TRANSFERS, "mpi-transfers")

enum capability {
#define X(constant, word) CAPABILITY_##constant,
    FOR_EACH_CAPABILITY(X)
#undef X
        STATED_CAPABILITIES,

    /* These have no words. Loading infers them: see `infer_capabilities`. */
    CAPABILITY_FORKS = STATED_CAPABILITIES, /* and teams, whose closing barrier is inside them */
    CAPABILITY_MUTEX_WAITS,                 /* which mutex it is, and when it was acquired */
    CAPABILITY_TASKS,
    CAPABILITY_NUMBERS,     /* the ids, sizes and bounds among the arguments */
    CAPABILITY_OWN_RUNTIME, /* the costs are those of the runtime that the program was built for */
    CAPABILITY_PREEMPTION,  /* and so sleep, which is the rest of the time off the CPU */
    CAPABILITY_SYSTEM_TIME,
    CAPABILITY_RECORD_COST,
};

#define CAPABILITY_BIT(constant) (1U << CAPABILITY_##constant)

static inline const char *capability_word(enum capability capability)
{
    static const char *const WORDS[] = {
#define X(constant, word) word,
        FOR_EACH_CAPABILITY(X)
#undef X
    };

    return WORDS[capability];
}
