/* Where threads spent their working time, as stack samples show it. */
#pragma once

#include "analysis/hot/chore.h"
#include "trace/trace.h"

/*
 * The innermost line of the user's own code. Without -g it is a function; and where a stack has
 * none of the user's code, as under an interpreter, only a call into a library.
 */
struct hot_line {
    const struct site *site; /* not one of the trace's. Its parents are its most usual callers */
    const char *callee;      /* the library function in which most of its time went, or NULL */
    const char *library;     /* the path of that function's module, or NULL */
    enum chore chore;        /* of that call */
    int64_t time_ns;
    int64_t asleep_ns;   /* the part of it that threads slept */
    int64_t kernel_ns;   /* and that they ran in the kernel */
    int64_t atomic_ns;   /* and in an atomic update */
    int64_t outside_ns;  /* and on threads outside OpenMP */
    int64_t flushing_ns; /* and on threads that flush denormal numbers to zero */
    int64_t denormal_ns; /* and on others, which had met such numbers */
    uint64_t samples;
};

static inline void hot_line_add_figures(struct hot_line *sum, const struct hot_line *part)
{
    sum->time_ns += part->time_ns;
    sum->asleep_ns += part->asleep_ns;
    sum->kernel_ns += part->kernel_ns;
    sum->atomic_ns += part->atomic_ns;
    sum->outside_ns += part->outside_ns;
    sum->flushing_ns += part->flushing_ns;
    sum->denormal_ns += part->denormal_ns;
    sum->samples += part->samples;
}

static inline const struct hot_line *hot_line_at(const GArray *lines, size_t index)
{
    return &g_array_index(lines, struct hot_line, index);
}

static inline int64_t hot_lines_time_ns(const GArray *lines)
{
    int64_t time_ns = 0;

    for (size_t i = 0; i < lines->len; i++)
        time_ns += hot_line_at(lines, i)->time_ns;
    return time_ns;
}

/* Of all the lines of the function that `line` is in; its own if that is unknown. */
static inline int64_t hot_function_time_ns(const GArray *lines, const struct hot_line *line)
{
    const char *function = line->site->function;
    int64_t time_ns = 0;

    for (size_t i = 0; function && i < lines->len; i++)
        if (g_strcmp0(hot_line_at(lines, i)->site->function, function) == 0)
            time_ns += hot_line_at(lines, i)->time_ns;
    return function ? time_ns : line->time_ns;
}
