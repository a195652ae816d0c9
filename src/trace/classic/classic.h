/*
 * Reads the logs of the Omni compiler's tlog library, in both its layouts, by converting them.
 *
 * They say less than a .tlog. There are no sites, forks or region ids; a region's closing barrier
 * follows its PARALLEL instead of lying inside it; a critical section is acquired where it begins;
 * loops, chunks, sections and singles are instants. The MPI layout has named regions and marks.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum { CLASSIC_RECORD_BYTES = 16 };

/* Whether a file that starts with these bytes is plausibly a classic log. */
bool classic_recognise(const guint8 *start, size_t size);

/*
 * Returns one .tlog (GBytes) per process: one in all for the threads layout, one per rank for the
 * MPI layout. They share a run id made from `path`. Appends to `warnings` (char *) what had to be
 * left out. NULL if nothing can be read.
 */
GPtrArray *classic_convert(FILE *file, const char *path, GPtrArray *warnings, GError **error);
