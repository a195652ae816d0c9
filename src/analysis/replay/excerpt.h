/*
 * A stretch of a process that is replayed by itself. What it cuts through at its ends is not
 * counted there, and what its records cannot say of the time around them is told here.
 */
#pragma once

#include "trace/trace.h"

/* The part of a reading of the sched stats that falls within the excerpt. */
struct partial_reading {
    bool is_known;
    double part;
    double running_ns;
    double preempted_ns;
};

struct lane_edges {
    struct partial_reading first; /* which reaches back past the start */
    struct partial_reading next;  /* which comes after the end */
};

struct excerpt {
    struct interval time;
    bool resumes;    /* the time before it is analysed too, or estimated */
    bool breaks_off; /* likewise, the time after it */
    int backlog;     /* tasks that wait to begin at its start */
    bool backlog_may_be_blocked;
    int64_t earliest_ns;      /* that a span may reach back to, if it resumes */
    struct lane_edges *edges; /* by lane */
};
