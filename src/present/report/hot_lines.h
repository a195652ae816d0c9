/* What a report says of hot lines, for people and for scripts. */
#pragma once

#include <json.h>

#include "analysis/hot/flame.h"
#include "analysis/losses/figures.h"
#include "present/page.h"

/* Each adds nothing if there were too few samples to go by. */
void page_add_hot_lines(struct page *page, const struct report *report, bool wants_many);
void page_add_site_hot_lines(struct page *page, const struct report *report,
                             const struct site *site);

/* The source at a site, which must have a file, with a share for each line if there are samples. */
void page_add_hot_source(struct page *page, const struct report *report, const struct site *site);

/* A printable sentence on where the finding's time went, for g_free; NULL if no place stands out.
 */
char *finding_hot_text(const struct report *report, const struct finding *finding);

/* Of a delay, only the time that they were delayed counts. */
void page_add_finding_hot_lines(struct page *page, const struct report *report,
                                const struct finding *finding);

/* "solve", "solve.c:212" or "memcpy". Printable, and for g_free. */
char *flame_label(const struct flame *flame);

/* "solve.c:212 in relax, calling free". Printable, and for g_free. */
char *hot_line_place(const struct hot_line *line);

/* Frees `lines`. */
json_object *json_of_hot_lines(GArray *lines);
/* Sets "hot" in each of the root's "findings", which are `findings` (struct finding). */
void json_add_hot_to_findings(json_object *root, const struct report *report,
                              const GArray *findings);
