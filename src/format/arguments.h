/* The one table of the arguments that kinds have. Its keys are promised to users. */
#pragma once

/* How a value reads. */
enum argument_form {
    FORM_NUMBER,
    FORM_SIGNED,
    FORM_ADDRESS,
    FORM_COUNT,    /* 0 may stand for unknown */
    FORM_ORDINAL,  /* from 1; 0 for none */
    FORM_RANK,     /* plus 1; 0 for none */
    FORM_OPTIONAL, /* signed, and there if the next argument is not 0 */
    FORM_PRESENCE, /* that next argument */
    FORM_WORD,     /* an index into the words */
    FORM_FLAGS,    /* a bit for each of the words */
};

/*
 * X(constant, key in `omptlog dump`, form, column in the exports, label in the viewer, words...)
 *
 * NULL stands for no label, and for a value that has no word.
 */
#define FOR_EACH_ARGUMENT(X)                                                                       \
    X(REGION, "region", FORM_COUNT, DETAIL_REGION, NULL, NULL)                                     \
    X(TEAM_INDEX, "member", FORM_NUMBER, DETAIL_TEAM_INDEX, NULL, NULL)                            \
    X(TEAM_SIZE, "team", FORM_COUNT, DETAIL_TEAM_SIZE, NULL, NULL)                                 \
    X(BARRIER_TYPE, "type", FORM_WORD, DETAIL_NONE, NULL, NULL, "explicit", "workshare",           \
      "closing")                                                                                   \
    X(MUTEX, "mutex", FORM_ADDRESS, DETAIL_MUTEX, NULL, NULL)                                      \
    X(LOOP_SIZE, "iterations", FORM_COUNT, DETAIL_ITERATIONS, "Iterations", NULL)                  \
    X(SCHEDULE, "schedule", FORM_WORD, DETAIL_NONE, "Schedule", NULL, "static", "dynamic",         \
      "guided")                                                                                    \
    X(CHUNK_FIRST, "first", FORM_SIGNED, DETAIL_FIRST_ITERATION, NULL, NULL)                       \
    X(CHUNK_SIZE, "iterations", FORM_NUMBER, DETAIL_ITERATIONS, NULL, NULL)                        \
    X(SECTION, "number", FORM_ORDINAL, DETAIL_NONE, "Section", NULL)                               \
    X(SECTIONS, "count", FORM_NUMBER, DETAIL_NONE, NULL, NULL)                                     \
    X(TASK, "task", FORM_NUMBER, DETAIL_TASK, NULL, NULL)                                          \
    X(TASK_FLAGS, "flags", FORM_FLAGS, DETAIL_NONE, NULL, "undeferred", "untied", "dependent")     \
    X(ADDRESS, "address", FORM_ADDRESS, DETAIL_NONE, NULL, NULL)                                   \
    X(DEPENDENCE_TYPE, "type", FORM_WORD, DETAIL_NONE, NULL, "in", "inout", "mutexinoutset",       \
      "inoutset", "all_memory")                                                                    \
    X(DATA, "data", FORM_OPTIONAL, DETAIL_DATA, "Data id", NULL)                                   \
    X(HAS_DATA, "has_data", FORM_PRESENCE, DETAIL_NONE, NULL, NULL)                                \
    X(CPU, "cpu", FORM_NUMBER, DETAIL_NONE, NULL, NULL)                                            \
    X(PREEMPTED, "preempted_us", FORM_NUMBER, DETAIL_NONE, NULL, NULL)                             \
    X(RUNNING, "running_us", FORM_NUMBER, DETAIL_NONE, NULL, NULL)                                 \
    X(SYSTEM, "system_us", FORM_NUMBER, DETAIL_NONE, NULL, NULL)                                   \
    X(PAGE_FAULTS, "page_faults", FORM_NUMBER, DETAIL_NONE, NULL, NULL)                            \
    X(PREEMPTIONS, "preemptions", FORM_NUMBER, DETAIL_NONE, NULL, NULL)                            \
    X(SLEEPS, "count", FORM_NUMBER, DETAIL_NONE, NULL, NULL)                                       \
    X(COMMUNICATOR, "communicator", FORM_ORDINAL, DETAIL_NONE, NULL, NULL)                         \
    X(PEER, "peer", FORM_RANK, DETAIL_NONE, "Peer or root", NULL)                                  \
    X(COLLECTIVE, "collective", FORM_ORDINAL, DETAIL_NONE, "Collective", NULL)                     \
    X(TAG, "tag", FORM_NUMBER, DETAIL_NONE, NULL, NULL)                                            \
    X(TRANSFER_FLAGS, "flags", FORM_FLAGS, DETAIL_NONE, NULL, "send", "receive", "collective",     \
      "begins", "ends", "probe", "meeting")                                                        \
    X(TRANSFER_NUMBER, "number", FORM_ORDINAL, DETAIL_NONE, NULL, NULL)                            \
    X(BYTES, "bytes", FORM_NUMBER, DETAIL_NONE, NULL, NULL)

enum argument {
    ARG_NONE,
#define X(constant, ...) ARG_##constant,
    FOR_EACH_ARGUMENT(X)
#undef X
        ARG_COUNT
};
