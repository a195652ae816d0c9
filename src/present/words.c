#include "present/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "trace/text.h"

enum { CALLERS_NAMED = 3, PARENTS_NAMED = 4 };

static const struct {
    const char *name;
    const char *label;
} CAUSE_WORDS[] = {
#define X(constant, key, label) {#key, label},
    FOR_EACH_CAUSE(X) FOR_EACH_SERIES_CAUSE(X)
#undef X
};

static const struct class_look CLASS_LOOKS[] = {
#define X(constant, key, label, turn, color, other_color, ...)                                     \
    {key, label, turn, {color, other_color}},
    FOR_EACH_CLASS(X)
#undef X
};

const struct class_look *time_class_look(enum time_class which)
{
    return &CLASS_LOOKS[which];
}

static int by_turn(const void *a, const void *b)
{
    return CLASS_LOOKS[*(const enum time_class *)a].turn -
           CLASS_LOOKS[*(const enum time_class *)b].turn;
}

enum time_class time_class_in_turn(int place)
{
    enum time_class order[CLASS_COUNT];

    for (int i = 0; i < CLASS_COUNT; i++)
        order[i] = i;
    qsort(order, CLASS_COUNT, sizeof *order, by_turn);
    return order[place];
}

const char *time_class_name(enum time_class which)
{
    return CLASS_LOOKS[which].name;
}

const char *time_class_label(enum time_class which)
{
    return CLASS_LOOKS[which].label;
}

const char *cause_name(enum cause cause)
{
    return CAUSE_WORDS[cause].name;
}

const char *cause_label(enum cause cause)
{
    return CAUSE_WORDS[cause].label;
}

const char *kind_label(enum kind kind)
{
    static const char *const labels[KIND_COUNT] = {
#define X(constant, number, name, traits, label, ...) [number] = (label),
        FOR_EACH_KIND(X)
#undef X
    };

    return labels[kind];
}

const char *construct_word(enum kind kind)
{
    return kind == KIND_LOOP ? "for" : kind_is_known(kind) ? kind_name(kind) : "";
}

/* Some sites say more exactly than their kind what happens there. */
static const char *site_word(enum kind kind, const struct site *site, const char *otherwise)
{
    if (kind == KIND_PARALLEL && site->is_teams)
        return "teams";
    return kind == KIND_MPI && site->call ? site->call : otherwise;
}

char *construct_title(enum kind kind, const struct site *site)
{
    g_autofree char *label = site_label(site);

    return g_strdup_printf("%s %s", label, site_word(kind, site, construct_word(kind)));
}

struct word word_duration(double ns)
{
    g_autofree char *text = text_duration(llround(MIN(ns, 0x1p62)));
    struct word word;

    g_strlcpy(word.text, text, sizeof word.text);
    return word;
}

/* The locale's own grouping is none at all in the C locale, which is what batch jobs get. */
struct word word_count(double count)
{
    struct word digits;
    struct word word = {0};
    int length = g_snprintf(digits.text, sizeof digits.text, "%.0f", CLAMP(count, 0, 0x1p64));
    char *at = word.text;

    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits.text[i];
    }
    return word;
}

struct word word_times(double count)
{
    struct word word = word_count(count);

    if (count == 1 || count == 2)
        g_strlcpy(word.text, count == 1 ? "once" : "twice", sizeof word.text);
    else
        g_strlcat(word.text, " times", sizeof word.text);
    return word;
}

struct word word_percent(double fraction)
{
    struct word word;

    g_snprintf(word.text, sizeof word.text, "%.*f%%", fraction > 0 && fraction < 0.0095 ? 1 : 0,
               100 * fraction);
    return word;
}

struct word word_across(unsigned processes)
{
    struct word word = {0};

    if (processes > 1)
        g_snprintf(word.text, sizeof word.text, " across %u processes", processes);
    return word;
}

static bool shares_its_rank(const struct process *process)
{
    const struct run *run = process->run;
    const size_t first =
        FIRST_WHERE(i, run->processes->len, run_process(run, i)->rank >= process->rank);

    return first + 1 < run->processes->len && run_process(run, first + 1)->rank == process->rank;
}

char *lane_title(const struct lane *lane)
{
    const struct process *process = lane->process;
    g_autofree char *name = text_printable(lane->name);
    GString *title = g_string_new(NULL);

    if (process->run->processes->len > 1 && process->rank >= 0)
        g_string_append_printf(title, "rank %d ", process->rank);
    if (shares_its_rank(process))
        g_string_append_printf(title, "pid %d ", process->pid);
    g_string_append(title, name);
    return g_string_free(title, FALSE);
}

char *site_title(const struct site_profile *site)
{
    if (site->site->index == 0)
        return g_strdup_printf("%s at unknown lines", construct_word(site->kind));
    return construct_title(site->kind, site->site);
}

char *function_short_name(const char *function)
{
    enum { MOST_NAME_COLUMNS = 40 };
    g_autoptr(GString) name = g_string_new(NULL);
    const char *rest = strstr(function, "operator");
    int depth = 0;

    for (const char *at = function; *at; at++) {
        const bool is_bracket = !rest || at < rest;

        depth += is_bracket && *at == '<';
        if (depth == 0)
            g_string_append_c(name, *at);
        depth -= is_bracket && *at == '>' && depth > 0;
    }
    g_autofree char *printable = text_printable(name->len > 0 ? name->str : function);
    const long excess = g_utf8_strlen(printable, -1) - MOST_NAME_COLUMNS;

    if (excess <= 0)
        return g_steal_pointer(&printable);
    return g_strconcat("...", g_utf8_offset_to_pointer(printable, excess + 3), NULL);
}

char *site_callers(const struct site *site)
{
    if (site->name || !site->parent)
        return NULL;

    GString *text = g_string_new(NULL);
    for (int i = 0; i < CALLERS_NAMED && site->parent; i++) {
        site = site->parent;
        g_autofree char *label = site_label(site);

        g_string_append_printf(text, "%s%s", i > 0 ? ", from " : "", label);
    }
    return g_string_free(text, FALSE);
}

static void append_label(GString *text, const struct site *site)
{
    g_autofree char *label = site_bare_label(site);

    g_string_append_printf(text, site->name ? "\"%s\"" : "%s", label);
}

char *site_description(const struct site *site)
{
    GString *text = g_string_new(NULL);
    const char *setting = site->name ? site->device : site->file ? site->function : NULL;
    g_autofree char *shown = text_printable(setting ? setting : "");

    if (site->index != 0)
        append_label(text, site);
    if (site->is_teams)
        g_string_append(text, " (teams)");
    if (site->call)
        g_string_append_printf(text, " (%s)", site->call);
    if (setting)
        g_string_append_printf(text, " %s %s", site->name ? "on" : "in", shown);
    for (int named = 0; site->parent && named <= PARENTS_NAMED; named++, site = site->parent) {
        g_string_append(text, named < PARENTS_NAMED ? " < " : " < ...");
        if (named < PARENTS_NAMED)
            append_label(text, site->parent);
    }
    return g_string_free(text, FALSE);
}

char *missing_line_text(const struct site *site)
{
    g_autofree char *name = g_path_get_basename(site->module);
    g_autofree char *module = text_printable(name);

    switch (site->lack) {
    case LACK_DEBUG_INFO:
        return g_strdup_printf("Compile with -g to see files and lines in %s.", module);
    case LACK_STRIPPED:
        return g_strdup_printf(
            "%s is stripped. For files and lines, trace a build that has its debug information.",
            module);
    case LACK_PACKAGE:
        return g_strdup_printf(
            "For files and lines in %s, install its debug package (-dbgsym or -debuginfo).",
            module);
    case LACK_PREBUILT:
        return g_strdup_printf("%s comes from a package that has no debug information.", module);
    case LACK_DEBUG_FILE:
        return g_strdup_printf("For files and lines in %s, put its separate debug file beside it.",
                               module);
    case LACK_UNREADABLE:
        return g_strdup_printf(
            "The debug information of %s is damaged, or in a form that libdw cannot read.", module);
    case LACK_MERGED:
        return g_strdup("A site without a line is several calls that the optimiser has merged.");
    case LACK_UNKNOWN:
    case LACK_COUNT:
        break;
    }
    return g_strdup_printf(
        "Files and lines need the very build of %s that was traced, with its debug information.",
        module);
}

char *summary_name(enum kind kind, const struct site *site)
{
    if (kind == KIND_USER && site->name)
        return g_strdup(site->name);
    g_autofree char *label = site_label(site);
    return g_strdup_printf("%s %s", site_word(kind, site, kind_name(kind)), label);
}

char *open_span_text(const struct span *span, const char *where)
{
    const char *verb = span_awaits_mutex(span)  ? "waiting for"
                       : span_holds_mutex(span) ? "holding"
                                                : "in";
    const char *link = span->kind == KIND_USER ? " " : " at ";

    return g_strconcat(verb, " ", kind_label(span->kind), *where ? link : "", where, NULL);
}

char *shell_word(const char *path)
{
    const bool is_plain =
        path[strspn(path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-+")] == '\0';

    return is_plain ? g_strdup(path) : g_shell_quote(path);
}

const char *no_open_span_text(const struct lane *lane)
{
    if (lane->end_ns < lane->process->end_ns)
        return "had ended";
    return lane->role == ROLE_WORKER ? "idle" : "in serial code";
}
