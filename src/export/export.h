/* Writes traces in other tools' formats. docs/exports.md describes what each holds. */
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
};

struct export_format {
    const char *name;
    bool every_run; /* and the whole of each */
    bool stream;
    /* On failure the path is as it was. NULL if this build lacks the format's library. */
    bool (*write)(const struct export_job *job, GError **error);
};

/* Ends with an entry that has no name. */
extern const struct export_format EXPORT_FORMATS[];

bool export_perfetto(const struct export_job *job, GError **error);
bool export_otf2(const struct export_job *job, GError **error);
bool export_sqlite(const struct export_job *job, GError **error);
bool export_csv(const struct export_job *job, GError **error);

/* For the formats: sets "cannot write PATH: CAUSE" and returns false. */
bool export_fail(const struct export_job *job, const char *cause, GError **error);
