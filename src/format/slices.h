/*
 * A slice is the part of a block that `--keep spread` keeps, and decodes alone as a block does.
 *
 * A block is judged in pieces of equally many records. A piece has the rank of the highest anchor
 * in it or in either neighbour, and is kept while that reaches a threshold. Dense records thus
 * leave three pieces around each anchor, and sparse ones, whose pieces all have anchors, stay
 * whole.
 */
#pragma once

#include "format/anchors.h"
#include "format/tally.h"

enum {
    PIECES_PER_ANCHOR = 3,
    MOST_PIECES = 4096,          /* of a block */
    RANK_OF_ENDS = ANCHOR_RANKS, /* of a thread's first and last pieces */
    METER_ROOM = 32,
};

struct slice {
    uint64_t first; /* how many of its block's records come before it */
    uint64_t before[METER_COUNT];
    uint64_t after[METER_COUNT];
};

/* Reads the fields that come before a block's, and those. The codec is left at the columns. */
bool slice_read_header(struct codec *in, struct slice *slice, struct block *block);

/* Goes through consecutive blocks of one thread. It starts as all zeros. */
struct slicer {
    uint64_t meters[METER_ROOM];
    uint64_t pieces;
    uint64_t last_anchor; /* the highest rank in the last piece */
};

_Static_assert((int)METER_COUNT <= METER_ROOM, "a slicer is part of the live state");

struct slice_rule {
    uint64_t epoch_ns;
    uint64_t piece_records;
    uint64_t most_records; /* to keep of one block: if need be, it gets a higher threshold */
    uint64_t threshold;
};

struct slicing {
    struct slice_rule rule;
    bool is_final;       /* the thread's last block */
    struct tally *tally; /* which the whole block is added to */
    struct span *spans;  /* room for MAX_NESTING */
    uint8_t *open;       /* MAX_OPEN_BYTES */
    ZSTD_CCtx *compressor;
};

/*
 * A block's last piece is always a slice, and its rank may yet rise to the next block's
 * `first_anchor`. Those that do not fit into the output are left out.
 */
struct slices {
    unsigned first_anchor;
    size_t count;
    struct cut_slice {
        struct bytes chunk;
        uint32_t records;
        unsigned rank;
        bool is_last;
    } all[MOST_PIECES];
    uint16_t anchors[1 + MOST_PIECES + 1]; /* the highest rank in each piece, and in those around */
};

/* The block and its pieces must have records, and its steps be sound. False if the rest is not. */
bool slices_cut(struct slicer *slicer, const struct block *block, const struct slicing *how,
                struct codec *out, struct slices *slices);

/* How many records make a piece, so that a limit holds both many stretches and long ones. */
size_t slices_piece_records(uint64_t most_records);
