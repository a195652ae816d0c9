/* What an export is asked to write, and how it fails. */
#pragma once

#include <signal.h>

#include "trace/trace.h"

#define EXPORT_ERROR (g_quark_from_static_string("omptlog-export"))

struct export_job {
    const struct run *run; /* a format that takes every run takes those of this one's trace */
    const char *path;      /* "-" is standard output, for formats that are one stream */
    int64_t from_ns;
    int64_t to_ns;
    const volatile sig_atomic_t *stop; /* the export fails, and cleans up, once this is set */
    GPtrArray *notes;                  /* receives what to tell the user on success, for g_free */
    void (*warn)(const char *message); /* for what the user should know before it is written */
};

/* Sets "cannot write PATH: CAUSE" and returns false. */
bool export_fail(const struct export_job *job, const char *cause, GError **error);
