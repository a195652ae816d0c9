/* A constructed trace with its index complete. */
#pragma once

#include "../construct.h"
#include "picture/image.h"
#include "view/document.h"

struct indexed {
    struct document *document;
    struct index *index;
    struct census *census;
    struct lens lens;
};

struct indexed *indexed_new(struct trace *trace);
void indexed_free(struct indexed *indexed);
