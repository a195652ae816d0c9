/* The subcommands, in the order of --help: one X(NAME_COMMAND) each, for the includer to define. */
// clang-format off

/* Recording */
X(RUN_COMMAND)

/* Reading a report */
X(REPORT_COMMAND)

/* Comparing */
X(SUMMARY_COMMAND)
X(DIFF_COMMAND)

/* The trace itself */
X(INFO_COMMAND)
X(DUMP_COMMAND)
X(RESOLVE_COMMAND)

/* Other tools */
X(EXPORT_COMMAND)
