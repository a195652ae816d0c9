/* The records of one lane, block after block, in the run's nanoseconds and the trace's sites. */
#pragma once

#include "trace/store.h"

enum { FEED_RECORDS = 64 };

struct feed {
    const struct record *next; /* this and `end` are in `records` */
    const struct record *end;
    const struct lane *lane;
    const struct process_store *store;
    unsigned next_block;
    const struct block_entry *entry; /* the block in hand; NULL before the first */
    GByteArray *buffer;
    size_t buffer_bytes;
    struct block block;
    struct record_reader reader;
    int64_t time_ns;                     /* where a stretch that has ended did so */
    bool broken;                         /* the block in hand has proved malformed */
    struct record records[FEED_RECORDS]; /* decoded ahead: a lane's own order is easy to predict */
};

/* Stands before the first block that reaches `from_ns`. */
void feed_init(struct feed *feed, const struct lane *lane, int64_t from_ns);
void feed_clear(struct feed *feed);

/*
 * A stretch is a series of blocks with none missing between them. This gives the start of the next
 * one, or INT64_MAX; `feed_start` enters it and replaces the stack (g_malloc'ed, with room for
 * `*room`) with the spans open there. If it returns false, try the next.
 */
int64_t feed_next_start(const struct feed *feed);
bool feed_start(struct feed *feed, struct span_stack *stack, int *room);

const struct record *feed_refill(struct feed *feed);

/* Valid until the next call. NULL at the end of the stretch, which is then at `time_ns`. */
ALWAYS_INLINE const struct record *feed_next(struct feed *feed)
{
    return LIKELY(feed->next != feed->end) ? feed->next++ : feed_refill(feed);
}

/* Ends the stretch at a record that makes no sense. */
void feed_reject(struct feed *feed);
/* Whether the stretch that has ended was the end of the thread. */
bool feed_reached_thread_end(const struct feed *feed);
