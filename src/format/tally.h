/* Folds a thread's blocks into totals per kind and site, without allocating. */
#pragma once

#include "format/block.h"
#include "format/meters.h"

struct total {
    uint64_t key; /* site << KIND_BITS | kind */
    uint64_t count;
    uint64_t time;
    uint64_t shortest; /* UINT64_MAX until something is timed */
    uint64_t longest;
};

/*
 * A total adds up its spans, even those that run inside each other. What it thereby counts more
 * than once is the time of a *repeat*, a total whose kind is KIND_REPEAT more. The repeat of
 * KIND_NONE has a kind for its site, and is the same for that kind at all sites together.
 */
enum { KIND_REPEAT = 32, TALLY_RESERVE = 3 * KIND_COUNT };

_Static_assert((int)KIND_COUNT <= KIND_REPEAT, "a kind would be taken for a repeat");

enum { MAX_TOTAL_BYTES = 4 + 4 * MAX_VARINT_BYTES };

/*
 * A hash table over arrays that the caller owns. Once it is nearly full, further sites count as
 * the unknown one, so the totals per kind stay exact.
 */
struct tally {
    struct total *totals;
    uint32_t *index; /* twice `capacity` entries */
    uint32_t count;
    uint32_t capacity; /* a power of two, above TALLY_RESERVE */
    /* Sites with equal entries here repeat each other. A reader knows that; the recorder cannot. */
    const uint32_t *lines;
    uint32_t line_count;
    /* These go on with each record that is added. */
    uint64_t meters[METER_COUNT];
    uint64_t cpu_plus_one;
};

static inline enum kind total_kind(const struct total *total)
{
    return total->key & ((1 << KIND_BITS) - 1);
}

static inline uint32_t total_site(const struct total *total)
{
    return (uint32_t)(total->key >> KIND_BITS);
}

/* Named regions do not repeat: one inside another has a site of its own, which says so. */
static inline bool kind_can_repeat(enum kind kind)
{
    return kind != KIND_USER;
}

/* Empties the table. */
void tally_clear(struct tally *tally);
/* Adds totals from elsewhere, which may be untrusted. */
void tally_add_totals(struct tally *tally, const struct total *totals, size_t count);

/*
 * Leaves the spans open at the block's end in `stack`, which has room for MAX_NESTING, and the
 * state after the last record in `reader`. False if the block is malformed.
 */
bool tally_add_block(struct tally *tally, const struct block *block, struct span_stack *stack,
                     struct record_reader *reader);
/* The same in steps, each of which goes as far as the caller has set `reader->count`. */
bool tally_begin_block(struct tally *tally, const struct block *block, struct span_stack *stack,
                       struct record_reader *reader);
bool tally_add_records(struct tally *tally, struct span_stack *open, struct record_reader *state);

/* The totals chunk: a thread number, then totals to the end of the payload. */
void totals_write(struct codec *out, uint64_t thread, const struct total *totals, size_t count);
void total_code(struct codec *codec, struct total *total);
