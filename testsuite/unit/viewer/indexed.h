/* A constructed trace with its index complete. */
#pragma once

#include "../construct.h"
#include "picture/image.h"
#include "view/document.h"

struct indexed {
    struct document *document;
    struct index *index;
    struct trace_totals *totals;
    struct color_rule rule;
};

struct indexed *indexed_new(struct trace *trace);
void indexed_free(struct indexed *indexed);
/* By its label, such as "a.c:10". */
uint32_t site_of(const struct indexed *indexed, const char *label);
