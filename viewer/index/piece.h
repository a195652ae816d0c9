/*
 * The index of one stretch of a lane, some hundred thousand records long.
 *
 * A summary covers a few hundred records and holds their time per situation, at about a fifth of a
 * byte per record. A picture needs the records themselves only where a summary is wider than a
 * pixel. Summaries are cut by time as well as by count, and a long stretch without events gets one
 * to itself, so that a dense lane with gaps in it is not decoded for the gaps' sake.
 */
#pragma once

#include "index/delays.h"

/* One situation in one summary. */
struct share {
    unsigned situation : 31;
    unsigned begins : 1; /* a span or instant of this situation begins in the summary */
    float ns;
};

/* Ends where the next begins; a piece's last is only there for that. */
struct summary {
    int64_t start_ns;
    uint32_t first_share;
    uint32_t records; /* 0: one situation throughout */
};

/* A span, as far as a picture needs it. */
struct box {
    int64_t start_ns;
    int64_t end_ns;
    int64_t detail; /* a mutex's acquisition, a chunk's iterations or a region's data id */
    uint32_t situation;
    uint16_t depth;
    uint8_t flags;
    bool leaf;
};

/* One situation over a whole piece. */
struct situation_total {
    double ns;
    uint64_t begun; /* spans and instants */
    struct measures instances;
    double greatest_measure_ns;
};

/* A stretch without events, of which the thread spent `share` off the CPU. */
struct preemption {
    int64_t start_ns;
    int64_t end_ns;
    float share;
    bool at_work;  /* else it only delayed a wait */
    bool is_shown; /* else in serial time, which is blank */
};

struct id_range {
    uint64_t lowest;
    uint64_t highest;
};

/* The data ids that share a hue. */
struct data_ids {
    int64_t first;
    bool any;
    bool several;
};

void data_ids_add(struct data_ids *ids, int64_t id);

struct piece {
    GArray *situations;  /* struct situation */
    GArray *totals;      /* struct situation_total, one per situation */
    GArray *summaries;   /* struct summary */
    GArray *shares;      /* struct share */
    GArray *boxes;       /* by their end: the spans that reach over a whole summary */
    GArray *preemptions; /* struct preemption */
    struct delays delays;
    uint64_t records;
    struct id_range tasks_created;
    struct id_range tasks_run;
    struct data_ids data[HUES];
};

/* `ends_lane`: spans still open at `range.end_ns` have no later end. */
struct piece *piece_build(const struct lane *lane, struct interval range, int64_t usual_summary_ns,
                          bool ends_lane);
void piece_free(struct piece *piece);

enum { SUMMARY_RECORDS = 256 };

static inline const struct summary *piece_summary(const struct piece *piece, size_t index)
{
    return &g_array_index(piece->summaries, struct summary, index);
}

static inline size_t piece_summary_count(const struct piece *piece)
{
    return piece->summaries->len - 1;
}

static inline const struct situation *piece_situation(const struct piece *piece, size_t number)
{
    return &g_array_index(piece->situations, struct situation, number);
}

/* The summary that holds a time, or the nearest. */
size_t piece_find_summary(const struct piece *piece, int64_t time_ns);

/* Roughly. */
uint64_t piece_records_in(const struct piece *piece, struct interval range);

/* For a step that ends a span. */
static inline struct box box_of_step(const struct step *step)
{
    const struct span *span = step->event.span;

    return (struct box){
        .start_ns = span->start,
        .end_ns = step->event.time_ns,
        .detail = (int64_t)span->argument[span->kind == KIND_USER ? 0 : 1],
        .situation = step->subject,
        .depth = (uint16_t)step->event.depth,
        .flags = span->flags,
        .leaf = step->leaf,
    };
}
