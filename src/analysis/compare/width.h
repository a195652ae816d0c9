/* On how many threads a run ran, for telling runs that are alike from those that are not. */
#pragma once

#include "analysis/losses/figures.h"

struct width {
    unsigned threads;
    unsigned ranks;
    unsigned widest_team;
};

static inline struct width width_of(const struct report *report)
{
    struct width width = {report->threads, report->per_rank->len};

    for (unsigned i = 0; i < report->sites->len; i++)
        width.widest_team = MAX(width.widest_team, report_site(report, i)->member_count);
    return width;
}

/* With nested teams or a pool, how many threads live at once also varies by chance. */
static inline bool widths_differ(struct width a, struct width b)
{
    return a.threads != b.threads && (a.ranks != b.ranks || a.widest_team != b.widest_team);
}
