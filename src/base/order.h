/* For sorting, and for searching what is sorted. */
#pragma once

#include <stddef.h>

/* -1, 0 or 1, as a sort wants it. Evaluates each number twice. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/*
 * The first `index` below `count` for which `condition` holds, or else `count`. It must hold for
 * all that follow too, since the search is binary.
 */
#define FIRST_WHERE(index, count, condition)                                                       \
    __extension__({                                                                                \
        size_t first_ = 0;                                                                         \
                                                                                                   \
        for (size_t end_ = (count); first_ < end_;) {                                              \
            const size_t index = first_ + (end_ - first_) / 2;                                     \
                                                                                                   \
            if (condition)                                                                         \
                end_ = (index);                                                                    \
            else                                                                                   \
                first_ = (index) + 1;                                                              \
        }                                                                                          \
        first_;                                                                                    \
    })
