/* Reads one sampled stack: which line of the user's it was under, and who had called that. */
#pragma once

#include "analysis/hot/chore.h"
#include "trace/samples/samples.h"

enum { MOST_CALLERS = 32 };

/* What the stack of a region's thread does not show by itself. Either may be NULL. */
struct region_entry {
    const struct site *region;
    const struct stack_frame *caller; /* from another sample: the frame that began the region */
};

struct call_path {
    bool is_in_mpi;
    bool is_in_runtime; /* the OpenMP runtime's or the recorder's own code was running */
    bool is_users_call; /* and that was a service, such as an atomic, for the first of `lines` */
    bool is_atomic;     /* the first of `lines`, or code inlined into it, is an atomic update */
    const char *callee; /* both as in `struct hot_line` */
    const char *library;
    enum chore chore;
    unsigned count; /* of the user's lines, innermost first */
    struct code_line lines[1 + MOST_CALLERS];
};

/* The caller of the outermost frame of the runtime; NULL if the stack has none. */
const struct stack_frame *stack_region_caller(const struct stack_frame *frame);

void call_path_read(struct call_path *path, const struct stack_frame *frame,
                    struct region_entry entry);
/* Whether it is in a call of the runtime that can wait, going by the name. */
bool call_path_may_wait(const struct call_path *path);
