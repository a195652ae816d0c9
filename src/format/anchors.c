#include "format/anchors.h"

#include <stdbool.h>

/* Numbers the intervals of all levels apart, and mixes as SplitMix64 does. */
static uint64_t hash(unsigned level, uint64_t index)
{
    uint64_t bits = (2 * index + 1) << level;

    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static bool has_anchor_in(unsigned level, uint64_t index, uint64_t start_ns, uint64_t end_ns)
{
    for (;; level--) {
        const uint64_t from_ns = index << level;
        const uint64_t to_ns = (index + 1) << level;

        if (to_ns <= start_ns || from_ns >= end_ns)
            return false;
        if (from_ns >= start_ns && to_ns <= end_ns)
            return true;
        index = 2 * index + (hash(level, index) >> 63);
    }
}

unsigned anchors_highest_rank(uint64_t start_ns, uint64_t end_ns)
{
    unsigned highest = 0;

    if (start_ns >= end_ns || end_ns >> (ANCHOR_LEVELS - 1))
        return 0;
    /* At this level some interval lies wholly inside. */
    const unsigned lowest = 63 - (unsigned)__builtin_clzll((end_ns - start_ns) / 2 | 1);

    for (unsigned level = lowest; level < ANCHOR_LEVELS; level++) {
        for (uint64_t index = start_ns >> level; index << level < end_ns; index++) {
            const unsigned rank = level * RANKS_PER_LEVEL + hash(level, index) % RANKS_PER_LEVEL;

            if (rank > highest && has_anchor_in(level, index, start_ns, end_ns))
                highest = rank;
        }
        if (highest < level * RANKS_PER_LEVEL)
            break;
    }
    return highest;
}

unsigned anchors_rank_for_spacing(double spacing_ns)
{
    if (!(spacing_ns >= 1))
        return 0;
    if (spacing_ns >= 0x1p62)
        return ANCHOR_RANKS - 1;
    const unsigned level = 63 - (unsigned)__builtin_clzll((uint64_t)spacing_ns);
    const double share = (double)(UINT64_C(1) << level) / spacing_ns;

    /* A fraction f of a level leaves 1 - f / 2 of its anchors. */
    return level * RANKS_PER_LEVEL + (unsigned)((2 - 2 * share) * RANKS_PER_LEVEL);
}

double anchors_spacing_ns(unsigned rank)
{
    return (double)(UINT64_C(1) << rank / RANKS_PER_LEVEL) /
           (1 - (double)(rank % RANKS_PER_LEVEL) / (2 * RANKS_PER_LEVEL));
}
