/*
 * One pass over a process's records, for what the estimate must know before it replays anything:
 * how much of each total the excerpts have, and what lies just beyond their ends.
 */
#pragma once

#include "analysis/replay/excerpt.h"
#include "base/id_table.h"
#include "trace/dropped.h"
#include "trace/totals.h"

/* The spans of one kind at one site, over all threads. */
struct column {
    struct site_total whole;
    uint64_t primary_count; /* on threads that begin regions */
    double *whole_ns;       /* by lane */
    double *surveyed_ns;    /* by lane: in all the excerpts */
    double *excerpt_ns;     /* by excerpt */
    uint64_t surveyed_count;
    unsigned index; /* in the survey */
};

struct survey {
    const struct process *process;
    struct excerpt *excerpts; /* in order and apart */
    size_t count;
    GPtrArray *columns;
    struct id_table by_key;
    double *preempted_ns; /* by excerpt */
    bool *has_flush;      /* likewise */
};

/* Takes the excerpts, which have their times, and completes them. */
void survey_init(struct survey *survey, const struct process *process, GArray *excerpts);
void survey_clear(struct survey *survey);

/* NULL if there was no such span. */
static inline struct column *survey_find(const struct survey *survey, enum kind kind, uint32_t site)
{
    return id_table_find(&survey->by_key, (uint64_t)site << KIND_BITS | kind);
}

static inline struct column *survey_column(const struct survey *survey, size_t index)
{
    return g_ptr_array_index(survey->columns, index);
}

/* Of its time, what no excerpt has. */
double column_rest_ns(const struct survey *survey, const struct column *column);
