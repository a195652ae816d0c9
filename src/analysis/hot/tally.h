/* Sums samples by call path and callee, and from those sums makes one entry for each line. */
#pragma once

#include "analysis/hot/hot_line.h"

struct hot_tally;

struct hot_tally *hot_tally_new(void);
void hot_tally_free(struct hot_tally *tally);

/* Equal paths, callees and libraries must be equal pointers. */
void hot_tally_add(struct hot_tally *tally, const struct hot_line *sample);

/* Figures without a place. They are 0 if `tally` is NULL. */
struct hot_line hot_tally_total(const struct hot_tally *tally);
struct hot_line hot_tally_chore(const struct hot_tally *tally, enum chore chore);

/* Each gives a new array of struct hot_line, which is empty if `tally` is NULL. */
GArray *hot_tally_paths(const struct hot_tally *tally); /* the sums, in no order */
GArray *hot_tally_lines(const struct hot_tally *tally); /* most time first */
