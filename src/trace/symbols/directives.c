#include "trace/symbols/directives.h"

#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_BYTES = 64 << 20, REACH_LINES = 40 };

#define LOOP_WORDS "for do loop distribute"

static const struct {
    const char *pattern;
    const char *words;
} BLURRED_CALLS[] = {
    {"GOMP_loop*_start", LOOP_WORDS},
    {"GOMP_sections*_start", "sections"},
    {"GOMP_single*_start", "single"},
    {"GOMP_taskgroup_start", "taskgroup"},
    {"GOMP_ordered_start", "ordered"},
    {"__kmpc_dispatch_init_*", LOOP_WORDS},
    {"__kmpc_for_static_init_*", LOOP_WORDS " sections"},
};

const char *directive_words(const char *callee)
{
    for (size_t i = 0; i < G_N_ELEMENTS(BLURRED_CALLS); i++)
        if (g_pattern_match_simple(BLURRED_CALLS[i].pattern, callee))
            return BLURRED_CALLS[i].words;
    return NULL;
}

/* What follows "#pragma omp" or Fortran's "!$omp"; NULL for any other line. */
static const char *after_sentinel(const char *line)
{
    line += strspn(line, " \t");
    if (*line && strchr("!cC*", *line) && g_ascii_strncasecmp(line + 1, "$omp", 4) == 0)
        return line + 5;
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    if (!g_str_has_prefix(line, "pragma"))
        return NULL;
    line += 6 + strspn(line + 6, " \t");
    return g_str_has_prefix(line, "omp") ? line + 3 : NULL;
}

static bool is_word(const char *word, size_t length, const char *words)
{
    for (size_t size = 0; *words; words += size + (words[size] == ' ')) {
        size = strcspn(words, " ");
        if (size == length && g_ascii_strncasecmp(word, words, size) == 0)
            return true;
    }
    return false;
}

/* Whether the line is a directive whose name, before any clause with brackets, has such a word. */
static bool names(const char *line, const char *words)
{
    const char *at = after_sentinel(line);

    for (bool first = true; at && *(at += strspn(at, " \t")); first = false) {
        size_t length = 0;

        while (g_ascii_isalpha(at[length]))
            length++;
        if (length == 0 || (first && is_word(at, length, "end cancel cancellation")))
            return false;
        if (is_word(at, length, words))
            return true;
        at += length;
    }
    return false;
}

static bool is_continued(const char *line)
{
    size_t length = strlen(line);

    while (length > 0 && g_ascii_isspace(line[length - 1]))
        length--;
    return length > 0 && strchr("\\&", line[length - 1]);
}

static bool is_blank_or_comment(const char *line)
{
    const char *text = line + strspn(line, " \t\r");

    return !after_sentinel(line) && (!*text || strchr("!*{#", *text) || text[0] == '/');
}

/* Lines are counted from 0 here. */
static unsigned statement_start(char *const *source, unsigned index)
{
    while (index > 0 && is_continued(source[index - 1]))
        index--;
    return index;
}

static bool opens_loop(const char *line)
{
    line += strspn(line, " \t0123456789");
    return is_word(line, strcspn(line, " \t("), "for do");
}

unsigned directive_find(char *const *source, unsigned line, const char *words, unsigned earlier)
{
    unsigned count = g_strv_length((char **)source);

    if (line == 0 || line > count)
        return line;
    unsigned start = statement_start(source, line - 1);
    unsigned above = start;

    /* Several loops may be collapsed into one. */
    while (above > 0 &&
           (opens_loop(source[above]) || (above < start && is_blank_or_comment(source[above]))))
        above = statement_start(source, above - 1);
    if (names(source[above], words) && earlier-- == 0)
        return above + 1;

    for (unsigned i = line, reach = line + REACH_LINES; i < MIN(count, reach); i++) {
        if (!names(source[i], words))
            continue;
        if (earlier-- == 0)
            return i + 1;
        reach = i + REACH_LINES;
    }
    return line;
}

char **directive_read_source(const char *path, int64_t built_ns)
{
    struct stat status;
    g_autofree char *text = NULL;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_SOURCE_BYTES ||
        status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec > built_ns ||
        !g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    return g_strsplit(text, "\n", -1);
}
