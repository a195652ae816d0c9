/* One thread's named regions as they nest, followed by its OpenMP constructs. */
#pragma once

#include "trace/totals.h"

struct call_node {
    /* The count is 0 for an enclosing region of which this thread has no record. */
    struct site_total total;
    unsigned depth;
};

/*
 * The nodes in the order of printing: each before its children, and siblings by falling time.
 * Constructs have depth 0. An array of struct call_node.
 */
GArray *call_tree_new(const struct trace *trace, const struct lane_totals *totals);
