/* What ran in serial stretches, from the stack samples of the threads that start the regions. */
#pragma once

#include "index/index.h"

struct serial_code;

/* Slow; safe on any thread. */
struct serial_code *serial_code_new(const struct index *index, const gint *cancel);
void serial_code_free(struct serial_code *code);

struct serial_share {
    const char *text; /* printable */
    double share;
};

/*
 * An array of struct serial_share, the largest first; empty if `code` is NULL. A stretch that is
 * too short to have samples of its own borrows those of all that lead to the same region, `before`.
 */
GArray *serial_code_find(const struct serial_code *code, const struct lane_index *lane,
                         struct interval range, uint32_t before, bool by_function,
                         bool *is_borrowed);

static inline const struct serial_share *serial_share_at(const GArray *shares, size_t index)
{
    return &g_array_index(shares, struct serial_share, index);
}
