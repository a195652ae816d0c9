/*
 * What the subcommands share. Each is one file that defines a `struct command`, declared here and
 * listed in main.c. Its options are parsed, its --help printed and its output checked for it.
 */
#pragma once

#include "present/json_values.h"
#include "trace/trace.h"

enum exit_status {
    EXIT_OK = 0,
    EXIT_UNUSABLE = 1, /* a trace that cannot be read, or an output that cannot be written */
    EXIT_USAGE = 2,
    EXIT_GATE = 3, /* --fail-above tripped */
};

struct invocation {
    const struct command *command;
    char **operands; /* ends with NULL */
    size_t count;
    struct interval range; /* --from and --to: 0 and INT64_MAX unless given */
};

struct command {
    const char *name;
    const char *summary;  /* one line for the list of commands, without a full stop */
    const char *operands; /* as in the usage line: "[TRACE]", "OLD NEW" */
    size_t min_operands;
    size_t max_operands;
    /* Each is G_OPTION_ARG_NONE or G_OPTION_ARG_FILENAME. Ends with {0}; may be NULL. */
    const GOptionEntry *options;
    bool takes_range;     /* adds --from and --to */
    bool starts_program;  /* the first operand ends the options, and signals are left alone */
    const char *details;  /* whole lines of --help after the options; may be NULL */
    const char *examples; /* likewise, indented by two spaces */
    int (*run)(const struct invocation *invocation); /* returns the exit status */
};

extern const struct command RUN_COMMAND;
extern const struct command REPORT_COMMAND;
extern const struct command SCALE_COMMAND;
extern const struct command SUMMARY_COMMAND;
extern const struct command DIFF_COMMAND;
extern const struct command INFO_COMMAND;
extern const struct command DUMP_COMMAND;
extern const struct command RESOLVE_COMMAND;
extern const struct command EXPORT_COMMAND;

/* Prints "omptlog: MESSAGE" on stderr as one line, with anything unsafe for a terminal escaped. */
void cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Says the error, and returns EXIT_UNUSABLE. */
int cli_fail(const GError *error);
/* Says what is wrong and where the help is, and returns EXIT_USAGE. `command` may be NULL. */
int cli_usage_error(const struct command *command, const char *format, ...) G_GNUC_PRINTF(2, 3);

/*
 * Opens a TRACE operand, or with NULL the newest run in the current directory, and says what
 * opening found wrong. On failure says why and returns NULL.
 */
struct trace *cli_open(const char *path);
/* Says what reading has found wrong since, and frees the trace. */
void cli_close(struct trace *trace);
/* For commands that take one run. Says which, if there was a choice. */
struct run *cli_newest_run(const struct trace *trace);
/* For commands that read only the timeline. Names one truncated process, if there is any. */
void cli_say_truncation(const struct run *run);
/* False, after a usage error, if the invocation's range begins after the run has ended. */
bool cli_check_range(const struct invocation *invocation, const struct run *run);
