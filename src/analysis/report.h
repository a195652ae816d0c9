/* Makes a report in one pass over a run's timeline. */
#pragma once

#include "analysis/losses/figures.h"

struct report_options {
    int64_t from_ns;
    int64_t to_ns;      /* INT64_MAX for the end */
    const gint *cancel; /* may be NULL; set it atomically, from any thread */
    /* May be NULL. Called thousands of times a second, from any thread but one at a time. */
    void (*progress)(double fraction, void *context);
    void *context;
    bool top_sites; /* which take a second pass */
    /* May be empty. Called from any thread, but for each lane from one. */
    struct delay_observer delays;
};

/*
 * NULL options cover the whole run. Safe on any thread, beside other readers. Returns NULL if
 * cancelled, or if threads x time is too large to count in nanoseconds; `error` says which.
 */
struct report *report_new(const struct run *run, const struct report_options *options,
                          GError **error);
void report_free(struct report *report);
