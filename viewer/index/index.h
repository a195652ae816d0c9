/*
 * The time index of a whole trace: every lane cut into parts that are indexed independently, on
 * any thread. It can be read while it is being built.
 */
#pragma once

#include "analysis/places.h"
#include "index/piece.h"

struct part {
    struct lane_index *owner;
    struct interval range; /* the end is excluded */
    uint64_t records;
    struct piece *piece; /* read it with `part_piece` */
};

struct lane_index {
    const struct lane *lane;
    unsigned id;           /* its place in `index->lanes` */
    unsigned run;          /* its run's place in the trace */
    struct interval range; /* where it has a timeline; the end is excluded */
    int64_t usual_summary_ns;
    struct part *parts;
    size_t part_count;
    struct coarse_totals *coarse; /* see index/dropped.h; built with the first part */
    gint version;                 /* atomic; changes with any of its pieces */
};

struct index {
    const struct trace *trace;
    struct lane_index *lanes; /* run by run, process by process */
    size_t lane_count;
    GPtrArray *parts; /* of all lanes, earliest first */
    uint64_t records;
    struct places *places;
    GHashTable *by_lane;
    GAsyncQueue *retired; /* pieces that were replaced, but may still have readers */
};

struct index *index_new(const struct trace *trace);
void index_free(struct index *index);

/* Builds a part's piece, or builds it again. */
void index_build_part(struct index *index, struct part *part);

/*
 * Ends each hold of a mutex where the next begins, as the report does, and indexes again what
 * that changes. Gives up once `*cancel` is set.
 */
void index_settle_holds(struct index *index, struct process *process, const gint *cancel);

struct lane_index *index_lane(const struct index *index, const struct lane *lane);

/* Roughly. The index must be finished. */
uint64_t index_records_in(const struct index *index, struct interval range);

/* The same for all sites of one line or name, whatever the path to them. */
static inline uint32_t index_place(const struct index *index, uint32_t site)
{
    return places_of(index->places, site)->index;
}

/* The part that holds a time, or the nearest. The lane must have one. */
struct part *lane_part_at(const struct lane_index *lane, int64_t time_ns);

/* NULL until it is built. */
static inline const struct piece *part_piece(const struct part *part)
{
    return __atomic_load_n(&part->piece, __ATOMIC_ACQUIRE);
}

static inline bool interval_overlaps(struct interval a, struct interval b)
{
    return a.start_ns < b.end_ns && b.start_ns < a.end_ns;
}
