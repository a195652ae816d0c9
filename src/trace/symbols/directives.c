#include "trace/symbols/directives.h"

#include <stdbool.h>
#include <string.h>

#include "base/source_file.h"

enum { REACH_LINES = 40 };

#define LOOP_WORDS "for do loop distribute"

static const char BARRIER_WORDS[] = "barrier single sections workshare " LOOP_WORDS;

static const struct {
    const char *pattern;
    const char *words;
} BLURRED_CALLS[] = {
    {"GOMP_loop*_start", LOOP_WORDS},
    {"GOMP_loop*_next", LOOP_WORDS},
    {"GOMP_barrier*", BARRIER_WORDS},
    {"GOMP_loop_end", BARRIER_WORDS},
    {"GOMP_loop_end_cancel", BARRIER_WORDS},
    {"GOMP_sections_end", BARRIER_WORDS},
    {"GOMP_sections_end_cancel", BARRIER_WORDS},
    {"GOMP_sections*_start", "sections"},
    {"GOMP_single*_start", "single workshare"},
    {"GOMP_taskgroup_start", "taskgroup"},
    {"GOMP_ordered_start", "ordered"},
    {"__kmpc_dispatch_init_*", LOOP_WORDS},
    {"__kmpc_for_static_init_*", LOOP_WORDS " sections"},
};

const char *directive_words(const char *callee)
{
    for (size_t i = 0; *callee && i < G_N_ELEMENTS(BLURRED_CALLS); i++)
        if (g_pattern_match_simple(BLURRED_CALLS[i].pattern, callee))
            return BLURRED_CALLS[i].words;
    return NULL;
}

/* Whether the line is a directive whose name, before any clause with brackets, has such a word. */
static bool names(const struct listed_line *line, const char *words)
{
    const char *at = line->text;

    if (!line->is_directive || g_str_has_prefix(at, "end") || g_str_has_prefix(at, "cancel"))
        return false;
    for (; g_ascii_isalpha(*at); at += strspn(at, " \t")) {
        if (text_opens_with(at, words))
            return true;
        at += strspn(at, G_CSET_a_2_z G_CSET_A_2_Z);
    }
    return false;
}

/* Lines are counted from 0, up to `enclosing_directive`. */
static bool has_nowait(const struct listing *source, unsigned directive)
{
    const struct listed_line *end =
        &source->lines[source->is_fortran ? listing_construct_end(source, directive) : directive];

    return strstr(source->lines[directive].text, "nowait") ||
           (end->is_directive && strstr(end->text, "nowait"));
}

/* A construct with `nowait` has no barrier to stand for. */
static bool stands_for(const struct listing *source, unsigned index, const char *words)
{
    return names(&source->lines[index], words) &&
           !(words == BARRIER_WORDS && has_nowait(source, index));
}

static bool is_blank(const struct listed_line *line)
{
    return !line->is_directive && (!*line->text || strcmp(line->text, "{") == 0);
}

/* Up from a loop, which may be one of several collapsed, to what stands above them. */
static unsigned above_loops(const struct listing *source, unsigned start)
{
    unsigned above = start;

    while (above > 0 && (listing_opens_loop(source, above) ||
                         (above < start && is_blank(&source->lines[above]))))
        above--;
    return above;
}

static bool ends_function(const struct listing *source, unsigned index)
{
    const struct listed_line *line = &source->lines[index];

    if (line->is_directive)
        return false;
    if (!source->is_fortran)
        return *line->text == '}' && !line->is_indented;
    if (!g_str_has_prefix(line->text, "end"))
        return false;
    const char *what = line->text + 3 + strspn(line->text + 3, " \t");

    return !*what || text_opens_with(what, "subroutine function program");
}

static bool bounds_region(const struct listing *source, unsigned index)
{
    const struct listed_line *line = &source->lines[index];

    return line->is_directive ? strstr(line->text, "parallel") != NULL
                              : ends_function(source, index);
}

/* This and the next two return a line number, or 0 if there is none in the region. */
static unsigned enclosing_directive(const struct listing *source, unsigned index, const char *words)
{
    for (unsigned i = index; i-- > 0 && !bounds_region(source, i);)
        if (names(&source->lines[i], words))
            return stands_for(source, i, words) && !names(&source->lines[i], "barrier") &&
                           index <= listing_construct_end(source, i)
                       ? i + 1
                       : 0;
    return 0;
}

static unsigned previous_directive(const struct listing *source, unsigned index, const char *words)
{
    for (unsigned i = index; i-- > 0 && !bounds_region(source, i);)
        if (stands_for(source, i, words))
            return i + 1;
    return 0;
}

static unsigned next_directive(const struct listing *source, unsigned line, const char *words)
{
    unsigned reach = REACH_LINES;

    for (unsigned i = line; i < source->count && reach > 0 && !bounds_region(source, i); i++) {
        if (stands_for(source, i, words))
            return i + 1;
        reach -= !is_blank(&source->lines[i]);
    }
    return 0;
}

unsigned directive_find(const struct listing *source, const struct blurred_call *call)
{
    if (call->line == 0 || call->line > source->count || call->body_line > source->count)
        return 0;
    unsigned start = source->lines[call->line - 1].start;
    if (!call->words)
        return source->lines[start].is_directive ? start + 1 : 0;

    /* A barrier that ends a function is jumped to from its epilogue. */
    if (call->words == BARRIER_WORDS && ends_function(source, start))
        return previous_directive(source, start, call->words);

    unsigned above = above_loops(source, start);
    unsigned body = call->body_line ? source->lines[call->body_line - 1].start : above;
    unsigned found = stands_for(source, above, call->words) ? above + 1 : 0;

    if (!found && stands_for(source, body, call->words))
        return body + 1;
    if (!found && call->words == BARRIER_WORDS)
        found = enclosing_directive(source, start, call->words);
    if (!found)
        found = next_directive(source, call->line, call->words);
    /* Code from inside the construct may have been moved ahead of its start. */
    if (!found)
        found = enclosing_directive(source, start, call->words);
    for (unsigned i = 0; found && i < call->earlier; i++)
        found = next_directive(source, found, call->words);
    return found;
}

bool directive_has_barrier(const struct listing *source, unsigned line)
{
    return stands_for(source, line - 1, BARRIER_WORDS);
}

bool directive_is(const struct listing *source, unsigned line, const char *words)
{
    return line > 0 && line <= source->count && names(&source->lines[line - 1], words);
}

bool directive_mentions(const struct listing *source, unsigned line, const char *words)
{
    for (const char *at = source->lines[line - 1].text; *at;) {
        const size_t length = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");

        if (text_opens_with(at, words))
            return true;
        at += MAX(length, 1);
    }
    return false;
}

static bool subscripts(const struct listing *source, unsigned directive, const char *name)
{
    g_autofree char *pattern =
        g_strconcat("\\b", name, source->is_fortran ? "\\s*\\(" : "\\s*\\[", NULL);
    const unsigned end = listing_construct_end(source, directive);

    for (unsigned i = directive; i <= end; i++)
        if (g_regex_match_simple(pattern, source->lines[i].text, 0, 0))
            return true;
    return false;
}

bool directive_reduces_array(const struct listing *source, unsigned line)
{
    if (!source || !directive_is(source, line, "parallel " LOOP_WORDS))
        return false;
    g_autoptr(GRegex) item =
        g_regex_new("(?:\\breduction\\s*\\([^:]*:|\\G(?!^)\\s*,)\\s*(\\w+)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(item, source->lines[line - 1].text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);

        if (subscripts(source, line - 1, name))
            return true;
    }
    return false;
}

unsigned directive_around(const struct listing *source, unsigned line)
{
    unsigned found = 0;

    for (unsigned i = line > 0 && line <= source->count ? line - 1 : 0;
         i-- > 0 && !ends_function(source, i);)
        if (names(&source->lines[i], "parallel for do") &&
            line - 1 <= listing_construct_end(source, i))
            found = i + 1;
    return found;
}

struct listing *directive_read_source(const char *path, int64_t built_ns)
{
    int64_t modified_ns = 0;
    g_auto(GStrv) lines = source_file_read(path, &modified_ns);

    return lines && modified_ns <= built_ns ? listing_new(path, lines) : NULL;
}
