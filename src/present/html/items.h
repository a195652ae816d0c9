/* Renders the items of a page as HTML. */
#pragma once

#include "present/html/html.h"

/* All of it, in its own order. */
void html_add_page(struct html *html, const struct page *page);

/* The rest are for the document's one main page, whose topics they keep track of. */
void html_add_topic(struct html *html, const struct page *page, enum topic topic);
void html_add_caveats(struct html *html, const struct page *page);
/* No section if the page says nothing on the topic. */
void html_add_section(struct html *html, const struct page *page, enum topic topic, const char *id,
                      const char *heading);
/* Whatever has not been shown yet, so that nothing that the terminal says is lost. */
void html_add_other_topics(struct html *html, const struct page *page);
