/* Names and small phrases that the commands and the viewer share. */
#pragma once

#include "analysis/losses/profiles.h"

struct class_look {
    const char *name;
    const char *label;
    int turn;
    uint32_t color[2]; /* 0xRRGGBB; the second is for the colour-blind */
};

const struct class_look *time_class_look(enum time_class which);
/* The classes in the order of a page, counted from 0. */
enum time_class time_class_in_turn(int place);

/* The key in JSON, such as "serial", and the words for people, such as "idle in serial code". */
const char *time_class_name(enum time_class which);
const char *time_class_label(enum time_class which);
const char *cause_name(enum cause cause);
const char *cause_label(enum cause cause);
const char *kind_label(enum kind kind);
/* The construct as a programmer writes it: "for", "critical", "parallel". */
const char *construct_word(enum kind kind);
/* "solve.c:212 for". For g_free. */
char *construct_title(enum kind kind, const struct site *site);

/* Short enough to return by value, so that a format can take several: DURATION(ns). */
struct word {
    char text[32];
};

struct word word_duration(double ns);
struct word word_count(double count);        /* "1,204" */
struct word word_times(double count);        /* "once", "twice", "1,204 times" */
struct word word_percent(double fraction);   /* "12%" */
struct word word_across(unsigned processes); /* " across 8 processes"; empty for one */

#define DURATION(ns) (word_duration((double)(ns)).text)
#define COUNT(count) (word_count((double)(count)).text)
#define TIMES(count) (word_times((double)(count)).text)
#define PERCENT(fraction) (word_percent(fraction).text)
#define ACROSS(processes) (word_across(processes).text)

static inline const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

/* A path as a shell would take it. For g_free. */
char *shell_word(const char *path);

/* Where a thread is that has no open span. */
const char *no_open_span_text(const struct lane *lane);

/* A region's own bytes, or "barrier solve.c:212". For g_free. */
char *summary_name(enum kind kind, const struct site *site);

/* These are printable, and for g_free. */

/* "thread 3", after its rank, its pid or both if the run has several. */
char *lane_title(const struct lane *lane);
/* "std::vector::resize": a template's arguments can fill a screen. */
char *function_short_name(const char *function);
/* "solve.c:212 for". */
char *site_title(const struct site_profile *site);
/* "main.c:10, from run.c:4": the nearest callers. NULL if none were recorded. */
char *site_callers(const struct site *site);
/*
 * "solve.c:212 in relax", a region's name in quotes, or "" for the unknown site. Its callers or
 * enclosing regions follow, each after " < ".
 */
char *site_description(const struct site *site);
/* Why a site in a module has no line, and what would give it one. A sentence. */
char *missing_line_text(const struct site *site);
/* "waiting for lock at bank.c:12". `where` names the span's site, and may be empty. */
char *open_span_text(const struct span *span, const char *where);
