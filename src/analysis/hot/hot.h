/* Adds the samples of a run up into hot lines: for all of it, each site and each serial stretch. */
#pragma once

#include "analysis/hot/tally.h"
#include "analysis/losses/finding.h"

struct hot;
struct samples;
struct sample_state;

struct hot *hot_new(void);
void hot_free(struct hot *hot);

/* A copy that lasts as long as `hot`. */
const struct site *hot_intern(struct hot *hot, struct site site);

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

/* The sums behind those. Each may be NULL. */
const struct hot_tally *hot_tally_of_run(const struct hot *hot);
const struct hot_tally *hot_tally_of_site(const struct hot *hot, const struct site *site);
const struct hot_tally *hot_tally_of_stretch(const struct hot *hot, uint32_t after,
                                             uint32_t before);
const struct hot_tally *hot_tally_of_finding(const struct hot *hot, const struct finding *finding);
/* What ran while others waited at a barrier, if enough samples show that. */
const struct hot_tally *hot_tally_awaited(const struct hot *hot, const struct site *site);
/* Of the threads that do not use OpenMP. */
const struct hot_tally *hot_tally_outside(const struct hot *hot);

/*
 * Shares the site's time out over `count` lines of its file, from its own on. Each gets its own
 * and that of what it called.
 */
void hot_spread_over_source(const struct hot *hot, const struct site *site, int64_t *time_ns,
                            unsigned count);
