/* A process's stack samples. They stay on disk until asked for. */
#pragma once

#include "trace/trace.h"

enum module_role {
    MODULE_LIBRARY,
    MODULE_PROGRAM,
    MODULE_C_LIBRARY, /* or another that every program has: the loader, libstdc++ */
    MODULE_RUNTIME,   /* OpenMP's */
    MODULE_RECORDER,
};

/* Texts are NULL when unknown. They last as long as the trace, and equal ones are one pointer. */
struct code_line {
    const char *file;
    const char *function;
    unsigned line;
    bool is_own;    /* the user's: not a library's, nor a system header's */
    bool is_atomic; /* it updates memory atomically */
};

/* What is at one address. */
struct code {
    const char *module;
    enum module_role role;
    uint64_t address;
    const char *callee; /* what a call here names; only for a frame that has called another */
    unsigned line_count;
    const struct code_line *lines; /* the code's own, then each call that inlined it: at least 1 */
};

/* The line of the function itself, into which any others were inlined. */
static inline const struct code_line *code_outermost_line(const struct code *code)
{
    return &code->lines[code->line_count - 1];
}

static inline const char *code_function(const struct code *code)
{
    return code_outermost_line(code)->function;
}

/* The recorder's counts too, as it stands in front of the runtime's. */
static inline bool code_is_runtime(const struct code *code)
{
    return code->role == MODULE_RUNTIME || code->role == MODULE_RECORDER;
}

struct stack_frame {
    const struct stack_frame *caller; /* NULL where the stack ends, or could not be followed */
    const struct code *code;
    unsigned depth; /* how many callers it has: fewer than MAX_STACK_DEPTH */
};

struct stack_sample {
    int64_t time_ns;
    int64_t weight_ns; /* the thread time that it stands for */
    const struct lane *lane;
    const struct stack_frame *frame; /* the innermost */
    bool is_asleep;
    bool is_in_kernel; /* running there, as far as is known */
    bool flushes_denormals;
    bool has_met_denormals; /* at any time so far, and does not flush them */
};

struct samples {
    struct stack_sample *all; /* in time order */
    size_t count;
    struct stack_sample *outside; /* of threads that have no lane, since they never used OpenMP */
    size_t outside_count;
    struct stored_samples *stored; /* for src/trace/ alone */
};

/* Never NULL. Looks up what symbols the trace lacks. Safe on any thread. */
struct samples *process_read_samples(const struct process *process);
void samples_free(struct samples *samples);
