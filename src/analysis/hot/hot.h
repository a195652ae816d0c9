/* Adds the samples of a run up into hot lines: for all of it, each site and each serial stretch. */
#pragma once

#include "analysis/hot/hot_line.h"
#include "analysis/losses/finding.h"

struct hot;
struct samples;
struct sample_state;

struct hot *hot_new(void);
void hot_free(struct hot *hot);

/* Adds the samples in `range` that found a thread at work. Calls must not overlap. */
void hot_add_process(struct hot *hot, const struct samples *samples,
                     const struct sample_state *states, struct interval range);

/* Each gives a new array of struct hot_line, most time first, which points into `hot`. */
GArray *hot_of_run(const struct hot *hot);
/* In the site's own code, and in the phases that are named after it. */
GArray *hot_of_site(const struct hot *hot, const struct site *site);
GArray *hot_of_finding(const struct hot *hot, const struct finding *finding);
/* The same, but in no order, and with an entry for each call path and callee. */
GArray *hot_paths_of_run(const struct hot *hot);

/*
 * Shares the site's time out over `count` lines of its file, from its own on. Each gets its own
 * and that of what it called.
 */
void hot_spread_over_source(const struct hot *hot, const struct site *site, int64_t *time_ns,
                            unsigned count);
