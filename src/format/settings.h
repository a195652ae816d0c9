/* The recorder's settings, read the same way by the recorder and by `omptlog run`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define VARIABLE_OUTPUT "OMPTLOG_OUTPUT"
#define VARIABLE_NAME "OMPTLOG_NAME"
#define VARIABLE_MAX_RECORDS "OMPTLOG_MAX_RECORDS"
#define VARIABLE_MAX_SIZE "OMPTLOG_MAX_SIZE"
#define VARIABLE_KEEP "OMPTLOG_KEEP"
#define VARIABLE_STACKS "OMPTLOG_STACKS"
#define VARIABLE_SAMPLING "OMPTLOG_SAMPLING"
#define VARIABLE_QUIET "OMPTLOG_QUIET"
/* "monotonic" keeps the recorder off the cycle counter. */
#define VARIABLE_CLOCK "OMPTLOG_CLOCK"
/* Handed down by `omptlog run` as "PID:NS:ID": its child, CLOCK_MONOTONIC at exec, the run. */
#define VARIABLE_RUN "OMPTLOG_RUN"
/* The id alone, under a name that Open MPI hands on to other hosts unasked. */
#define VARIABLE_RUN_ID "OMPI_OMPTLOG_RUN"

#define TRACE_SUFFIX ".tlog"

/* What is kept of a run that passes a limit. */
enum keep { KEEP_SPREAD, KEEP_FIRST, KEEP_LAST };

struct settings {
    uint64_t max_records; /* per thread; 0 for no limit */
    uint64_t max_size;    /* in bytes per process; 0 for no limit */
    enum keep keep;
    bool stacks;
    bool sampling;
    bool quiet;
};

struct setting {
    const char *variable;
    const char *expected; /* completes "expected ..." */
    /* False for a bad value, which leaves the settings as they were. */
    bool (*parse)(const char *text, struct settings *settings);
};

enum {
    SETTING_MAX_RECORDS,
    SETTING_MAX_SIZE,
    SETTING_KEEP,
    SETTING_STACKS,
    SETTING_SAMPLING,
    SETTING_QUIET,
    SETTING_COUNT
};

extern const struct setting SETTINGS[SETTING_COUNT];
extern const struct settings DEFAULT_SETTINGS;

/* The part of the size limit that is kept for stack samples and their symbols. */
uint64_t settings_sample_room(const struct settings *settings);

/* NULL if the variable is unset or blank. */
const char *settings_variable(const char *name);
/* Whether an output path names the file, rather than a directory for it. */
bool settings_names_file(const char *output);
