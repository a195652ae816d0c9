/* An opened trace, with its index and the words that describe it. All texts are printable. */
#pragma once

#include "index/serial_code.h"

struct notice {
    char *text;
    bool grave;
};

struct document {
    struct trace *trace;
    struct index *index;
    char *title;
    GArray *notices;    /* struct notice: truncation, sudden ends, damage */
    unsigned *threads;  /* per run: the most that were alive at once */
    char **site_labels; /* filled in on first use */
    /* Per lane, its `lane_ending`; NULL where its process ended properly. */
    GPtrArray *endings;              /* NULL until `endings_find` has been run */
    struct serial_code *serial_code; /* likewise NULL until it has been worked out */
    unsigned joined_runs;            /* how many were made one, to share the wall clock; else 0 */
    bool is_truncated;
    bool has_endings;
};

/* By default, runs share the wall clock if their lives overlap. */
enum alignment { ALIGN_AS_FITS, ALIGN_STARTS, ALIGN_CLOCKS };

/* Slow: reads every file. No paths means the newest run in the current directory. */
struct document *document_open(char **paths, enum alignment alignment, GError **error);
/* Takes over the trace. */
struct document *document_new(struct trace *trace);
void document_free(struct document *document);

/* Adds what reading has found wrong since the last call. */
void document_take_warnings(struct document *document);

const char *document_site_label(const struct document *document, uint32_t site);
/* Of the runs whose flag is set; of all if none is, or if `shown` is NULL. */
struct interval document_extent(const struct document *document, const bool *shown);

/* "make 4711", "rank 3", or for its child "rank 3: gzip 4712". */
char *process_label(const struct process *process);
