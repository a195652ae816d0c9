/*
 * A lane as strictly nested slices, which Perfetto and OTF2 need.
 *
 * Locks and named regions may straddle other spans. When a span ends while later ones are open,
 * those are left with it and entered again at the same instant, so that the pieces of each span
 * add up to its true time. A mutex is two slices in a row: the wait, then the hold.
 */
#pragma once

#include "export/details.h"
#include "export/job.h"

struct slice {
    struct span span; /* as it stood at the slice's end, once `complete` */
    struct details details;
    bool waiting;
    bool continued; /* a further piece of a slice that was split */
    bool complete;  /* it is being left for the last time */
    int place;      /* among the cursor's open spans */
};

/* The edge is a begin, an end or an instant. */
typedef bool slice_writer(enum edge edge, int64_t time_ns, const struct slice *slice,
                          void *context);

/* False as soon as `write` is, or if the job is stopped. */
bool slices_read(const struct export_job *job, const struct lane *lane, slice_writer *write,
                 void *context);

/* Likewise, with the envelopes and transfers of MPI calls as instants. */
bool slices_read_with_transfers(const struct export_job *job, const struct lane *lane,
                                slice_writer *write, void *context);

/* Equal for slices of one kind and part at the given site. For tables of what to write. */
void *slice_key(const struct slice *slice, uint32_t site);

/* A region's own name, or "critical wait hist.c:40". Valid UTF-8, for g_free. */
char *slice_name(const struct slice *slice, const struct site *site);
