/*
 * The moments around which `--keep spread` keeps records. They depend on the wall clock alone, so
 * threads and ranks agree on them without a word.
 *
 * Time is a binary tree of intervals, in which a hash picks one half of each. Following the picks
 * down from an interval of 2^n ns leads to its anchor, which has level n. So each level has one
 * anchor in every interval, at a place that no period can predict, and half of those of the level
 * below. A rank is a level with a random fraction, by which anchors can be given up one at a time.
 */
#pragma once

#include <stdint.h>

enum { RANKS_PER_LEVEL = 256, ANCHOR_LEVELS = 63, ANCHOR_RANKS = ANCHOR_LEVELS * RANKS_PER_LEVEL };

/* The highest of any anchor from `start_ns` up to `end_ns`; 0 if that is no time. */
unsigned anchors_highest_rank(uint64_t start_ns, uint64_t end_ns);
/* The rank from which anchors lie about this far apart. */
unsigned anchors_rank_for_spacing(double spacing_ns);
double anchors_spacing_ns(unsigned rank);
