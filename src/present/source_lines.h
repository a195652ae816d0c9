/* The lines of code around a site. */
#pragma once

#include "present/page.h"

/* Says so if the file cannot be read, or has been edited since the run. The site must have one. */
void page_add_source(struct page *page, const struct site *site, const struct run *run);
/* With `count` shares, for the lines from the site's on; 0 for none. All those lines are shown. */
void page_add_source_with_shares(struct page *page, const struct site *site, const struct run *run,
                                 const double *shares, unsigned count);

/* Its start, with spaces for tabs. For g_free. */
char *source_line_text(const char *line, size_t most_bytes);
bool source_is_newer(int64_t modified_ns, const struct run *run);
