/* Finds sites by what they are called, and steps through their spans in time order. */
#pragma once

#include "index/pick.h"

/*
 * A byte per site, set where its name, device, function or file:line holds the text, in any case.
 * `solve.c:21` does not match line 212. NULL if none does.
 */
GBytes *search_sites(const struct trace *trace, const char *text);

/* Spans that begin at one instant are taken in the order of their lanes. */
struct search_position {
    int64_t time_ns;
    int64_t lane; /* its id; or beyond either end, to take in every lane at that time */
};

/* Wraps around. `shown` has a flag per run. */
bool search_step(const struct index *index, GBytes *sites, const bool *shown,
                 struct search_position from, bool backward, struct whereabouts *found);
