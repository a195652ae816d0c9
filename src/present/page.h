/*
 * A page is all that there is to say, worded but not laid out. terminal.h, page_json.h, html/ and
 * the viewer's panel each render it, and add no words about the run of their own.
 */
#pragma once

#include "analysis/losses/figures.h"
#include "present/table.h"

/* What an item is about. A renderer may order by this, and leave out what its readers have. */
enum topic {
    TOPIC_CAVEATS, /* what the page does not cover */
    TOPIC_TITLE,
    TOPIC_RUNS, /* those that are compared */
    TOPIC_TIME,
    TOPIC_FINDINGS,
    TOPIC_HOT_LINES,
    TOPIC_WHOLE_RUN,
    TOPIC_NOTES,
    TOPIC_EFFICIENCY,
    TOPIC_SITES,
    TOPIC_REGIONS, /* named ones */
    TOPIC_DETAILS,
    TOPIC_NEXT_STEP,
};

/* Each names the members of `struct item` that it uses besides `text`. */
enum item_type {
    ITEM_TITLE,
    ITEM_SENTENCE,
    ITEM_LINE,     /* a caption, path or command, which is not wrapped */
    ITEM_BREAK,    /* no text */
    ITEM_CLASS,    /* label, share, time_class; the text is the share, or why there is none */
    ITEM_FINDING,  /* label (the cause), value and share (the gain), finding; the text says where */
    ITEM_MORE,     /* stands for the findings left out */
    ITEM_TOTAL,    /* value */
    ITEM_HOT,      /* label (the share), value, site */
    ITEM_INSTANCE, /* label, value, instance */
    ITEM_BAR,      /* label, share */
    ITEM_BUCKET,   /* label (its least), value (its most, or empty if the same), share */
    ITEM_SOURCE,   /* label (the line's number), value (its share, or NULL), is_marked */
    ITEM_TABLE,    /* table; no text */
};

/* The page owns the texts, which are printable, and the table. */
struct item {
    enum item_type type;
    enum topic topic;
    char *text;
    char *label;
    char *value;
    double share;   /* from 0 to 1 */
    size_t hint_at; /* where the text goes on to a command or option; 0 if it does not */
    union {
        struct {
            enum time_class which;
            bool is_measured;
        } time_class;
        struct {
            const struct report *report;
            const struct finding *figures;
            unsigned number;       /* from 1 */
            struct interval range; /* of the gain; both ends are the gain if none is known */
            char *percent;
            char *evidence;
            char *hot; /* may be NULL */
            char *advice;
        } finding;
        const struct site *site; /* may be NULL */
        struct instance instance;
        bool is_marked;
        struct table *table;
    };
};

struct page {
    GArray *items;
    enum topic topic;
};

struct page *page_new(void);
void page_free(struct page *page);

/* Sets the topic of the items that follow, and returns the page. */
static inline struct page *page_about(struct page *page, enum topic topic)
{
    page->topic = topic;
    return page;
}

/* The result is valid until the next item is added. */
struct item *page_add(struct page *page, enum item_type type, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Copies `label` and `value`, either of which may be NULL. */
struct item *page_add_row(struct page *page, enum item_type type, const char *label,
                          const char *value, const char *text);
/* Ends the last item's sentence with a pointer that only a reader at a terminal can follow. */
void page_add_hint(struct page *page, const char *hint);
void page_add_break(struct page *page);
void page_add_table(struct page *page, struct table *table);

/* For other readers. For g_free. */
char *item_text_without_hint(const struct item *item);
/* Its evidence, hot line and advice, as one paragraph. For g_free. */
char *finding_item_paragraph(const struct item *item);

static inline const struct item *page_item(const struct page *page, size_t index)
{
    return &g_array_index(page->items, struct item, index);
}
