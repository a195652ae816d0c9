/* Finds sites and kinds by what they are called, and steps through their spans in time order. */
#pragma once

#include "index/pick.h"

/* The spans of some sites, and of some kinds. */
struct matches {
    GBytes *sites; /* a byte per site; NULL if nothing matches */
    uint64_t kinds;
};

/*
 * The kinds that are called so, and the sites whose name, device, function or file:line holds the
 * text, in any case. `solve.c:21` does not match line 212.
 */
struct matches search_matches(const struct trace *trace, const char *text);
/* `from` may be NULL, to clear. */
void matches_set(struct matches *matches, const struct matches *from);
/* How many `search_step` visits, of what is indexed so far. */
uint64_t search_count(const struct index *index, const struct matches *matches, const bool *shown);

/* Spans that begin at one instant are taken in the order of their lanes. */
struct search_position {
    int64_t time_ns;
    int64_t lane; /* its id; or beyond either end, to take in every lane at that time */
};

/* Wraps around. `shown` has a flag per run. */
bool search_step(const struct index *index, const struct matches *matches, const bool *shown,
                 struct search_position from, bool backward, struct whereabouts *found);
