/* --html FILE, which the commands that make a page share. */
#pragma once

#include "cli/cli.h"

#define HTML_OPTION(path)                                                                          \
    {                                                                                              \
        "html", 0, 0, G_OPTION_ARG_FILENAME, (path), "Also write a page to send, as one file",     \
            "FILE"                                                                                 \
    }

/* False, after a usage error, if `path` is no place for a page. It may be NULL, as below. */
bool html_output_check(const struct command *command, const char *path, bool as_json);
/* Whether the page takes standard output, so that nothing else may be printed. */
bool html_output_is_stdout(const char *path);
/* Frees `document`. Says what became of it, and returns the exit status. */
int html_output_write(const char *path, char *document);
