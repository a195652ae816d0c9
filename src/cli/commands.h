/* The subcommands, in the order of --help: one X(NAME_COMMAND) each, for the includer to define. */
// clang-format off

/* Recording */

/* Reading a report */

/* Comparing */
X(SUMMARY_COMMAND)

/* The trace itself */

/* Other tools */
X(EXPORT_COMMAND)
