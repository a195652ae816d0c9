/*
 * An HTML document as it is written. All that goes in is escaped, but for the formats themselves.
 *
 * Whatever repeats asks `html_has_room` first, and says what it left out. So the size has a bound
 * whatever the trace: text, plus a flame graph, plus a timeline.
 */
#pragma once

#include "present/page.h"

enum {
    MOST_TEXT_IN_HTML = 1900000,
    MOST_FLAME_IN_HTML = 400000,
    MOST_TIMELINE_IN_HTML = 2400000,
};

/* What a table's row leads to. */
struct html_link {
    unsigned dialog;      /* 0 for none */
    const char *function; /* may be NULL */
};

struct html {
    GString *out;
    GString *contents;   /* the links to the sections */
    size_t figure_bytes; /* of `out`: in figures, which have bounds of their own */
    size_t part_start;   /* of the open section or dialog */
    GHashTable *links;   /* subject -> struct html_link */
    unsigned dialogs;
    uint64_t topics_shown;
    const struct run *run; /* that source files are checked against; may be NULL */
    bool has_timeline;
    bool is_in_dialog;
    bool has_shown_code;   /* of a finding: only the first is unfolded */
    bool unfolds_hot_line; /* the next one */
};

struct html *html_new(const struct run *run);
/* Frees `html`, and returns the document. */
char *html_finish(struct html *html, const char *name, const char *command);

/* Its strings must be printable and short. */
void html_put(struct html *html, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* For any printable text: what is too long for a reader is cut. NULL is empty. */
void html_put_text(struct html *html, const char *text);
/* The same inside `<TAG class="CLASS">`. `class` may be NULL. */
void html_put_element(struct html *html, const char *tag, const char *class, const char *text);
void html_put_clipped(struct html *html, const char *text, long most_characters);

bool html_has_room(const struct html *html);
/* Says that `count` things, such as "row", are left out. Nothing for 0. */
void html_say_left_out(struct html *html, size_t count, const char *thing);

void html_begin_section(struct html *html, const char *id, const char *heading);
void html_end_section(struct html *html);
/* Where the links to the sections go. */
void html_put_contents(struct html *html);

/*
 * Adds a dialog that rows about `subject` open from now on, if there is room. Takes the page, which
 * may be NULL. Those rows also name the site's function. Not within a section.
 */
void html_add_dialog(struct html *html, const void *subject, struct page *page,
                     const struct site *site);
/* 0 if the subject has none. */
unsigned html_dialog_of(const struct html *html, const void *subject);
