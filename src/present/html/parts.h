/* The larger parts of a document. Each has a file of its own. */
#pragma once

#include "analysis/activity_grid.h"
#include "analysis/hot/flame.h"
#include "present/html/html.h"

/* `side` may be NULL. */
void html_add_origin(struct html *html, const struct run *run, const char *side);
/* Row 0 has the headings, by which a reader can sort. */
void html_add_table(struct html *html, const struct table *table);
/* Consecutive ITEM_SOURCE. */
void html_add_source(struct html *html, const struct item *items, size_t count);
/* An ITEM_FINDING. */
void html_add_finding(struct html *html, const struct item *item);

/* One bar, in which `whole` would fill the width. */
void html_add_class_bar(struct html *html, const double time[CLASS_COUNT], double whole);
/* Of the classes that have any time. */
void html_add_class_legend(struct html *html, const double time[CLASS_COUNT]);
/* Consecutive ITEM_CLASS. */
void html_add_classes(struct html *html, const struct item *items, size_t count);

/* Each is a whole section, or nothing if there is nothing to show. */
void html_add_ranks(struct html *html, const struct report *report);
void html_add_flame(struct html *html, const struct hot *hot);
void html_add_timeline(struct html *html, const struct activity_grid *grid,
                       const struct report *report);
/* A button that zooms the timeline to an instance; nothing if the document has no timeline. */
void html_put_timeline_link(struct html *html, struct instance instance, const char *words);
