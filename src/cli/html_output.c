#include "cli/html_output.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "format/settings.h"
#include "present/html/documents.h"
#include "trace/whole_file.h"

bool html_output_is_stdout(const char *path)
{
    return path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0);
}

static bool starts_like_a_page(const char *path)
{
    char start[sizeof HTML_OPENING] = "";
    FILE *file = fopen(path, "re");

    if (!file)
        return false;
    const bool is_page = fgets(start, sizeof start, file) && strcmp(start, HTML_OPENING) == 0;

    fclose(file);
    return is_page;
}

/* Whoever takes --html for a flag gives it the name of the trace, or of the program. */
static bool holds_something_else(const char *path)
{
    g_autofree char *target = realpath(path, NULL);
    g_autofree char *name = g_ascii_strdown(target ? target : path, -1);
    struct stat status;

    if (g_str_has_suffix(name, ".html") || g_str_has_suffix(name, ".htm") ||
        stat(path, &status) != 0)
        return false;
    return S_ISDIR(status.st_mode) ||
           (S_ISREG(status.st_mode) && status.st_size > 0 && !starts_like_a_page(path));
}

bool html_output_check(const struct command *command, const char *path, bool as_json)
{
    if (!path)
        return true;
    if (!*path)
        cli_usage_error(command, "--html needs the name of the file to write");
    else if (html_output_is_stdout(path) && as_json)
        cli_usage_error(command, "--json and --html %s cannot both have standard output", path);
    else if (g_str_has_suffix(path, TRACE_SUFFIX))
        cli_usage_error(command, "--html names the file to write, and %s is the name of a trace",
                        path);
    else if (!html_output_is_stdout(path) && holds_something_else(path))
        cli_usage_error(command, "--html names the file to write, and %s exists and is not a page",
                        path);
    else
        return true;
    return false;
}

static bool put_document(const void *document, FILE *out)
{
    return fputs(document, out) >= 0;
}

int html_output_write(const char *path, char *document)
{
    signal(SIGXFSZ, SIG_IGN);
    fflush(stdout);
    const int failure = whole_file_write(path, put_document, document);
    g_autofree char *size = g_format_size(strlen(document));

    g_free(document);
    if (failure)
        cli_say("cannot write %s: %s", path, g_strerror(failure));
    else if (!html_output_is_stdout(path))
        cli_say("wrote %s (%s)", path, size);
    return failure ? EXIT_UNUSABLE : EXIT_OK;
}
